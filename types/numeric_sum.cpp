#include "types/numeric_sum.hpp"

#include "types/wide_decimal.hpp"

namespace sortie::engine {
namespace {

__extension__ using Unsigned128 = unsigned __int128;
constexpr unsigned kSumBits = 384;

}  // namespace

void NumericSum::add(Numeric value) {
    if (!value.is_finite()) [[unlikely]] {
        has_plus_infinity_ |= value.sign() >= 0;
        has_minus_infinity_ |= value.sign() <= 0;
        return;
    }
    if (value.scale > scale_ && limbs_[0] == 0 && is_narrow()) scale_ = value.scale;
    if (value.scale != scale_) [[unlikely]] {
        const Numeric scaled = round(value, scale_);
        if (value.scale > scale_ || scaled.scale != scale_) return add(engine::widen(value));
        value = scaled;
    }
    Int128 rest = value.coefficient;
    Unsigned128 carry = 0;
    for (std::uint64_t& limb : limbs_) {
        carry += Unsigned128{limb} + static_cast<std::uint64_t>(rest);
        limb = static_cast<std::uint64_t>(carry);
        carry >>= 64;
        rest >>= 64;
    }
}

void NumericSum::add(Int128 value) { add(Numeric{value}); }

void NumericSum::add_square(Numeric value) {
    if (!value.is_finite()) return add(value);
    const bool is_small = value.coefficient == static_cast<std::int64_t>(value.coefficient);
    if (is_small && value.scale <= kMaxNumericScale / 2) return add(multiply(value, value));
    add(multiply(engine::widen(value), engine::widen(value)));
}

void NumericSum::combine(const NumericSum& other) {
    if (other.is_narrow()) return add(other.as_narrow());
    has_plus_infinity_ |= other.has_plus_infinity_;
    has_minus_infinity_ |= other.has_minus_infinity_;
    add(other.widen());
}

void NumericSum::add(const WideDecimal& value) {
    constexpr int kMostDigits = 110;  // leaves room for any number of further 38-digit values
    WideDecimal total = engine::add(widen(), value);
    total = rescale(total, std::min(total.scale, kMostDigits - leading_exponent(total)));
    scale_ = static_cast<std::int16_t>(total.scale);
    if (total.coefficient < 0) total.coefficient += BigInt(1) << kSumBits;
    limbs_ = {};
    export_bits(total.coefficient, limbs_.begin(), 64, false);
}

WideDecimal NumericSum::widen() const {
    BigInt total;
    import_bits(total, limbs_.begin(), limbs_.end(), 64, false);
    if (limbs_.back() >> 63) total -= BigInt(1) << kSumBits;
    return {total, scale_};
}

Numeric NumericSum::sum() const {
    if (is_narrow()) return {as_narrow().coefficient, as_narrow().scale};
    if (has_plus_infinity_ && has_minus_infinity_) return kNotANumber;
    if (has_plus_infinity_ || has_minus_infinity_) return {has_plus_infinity_ ? 1 : -1, Numeric::kInfinite};
    return narrow(widen());
}

Numeric NumericSum::average(std::int64_t count) const {
    if (has_plus_infinity_ || has_minus_infinity_) return sum();
    return narrow(divide(widen(), {count}));
}

WideDecimal NumericSum::wide_variance(const NumericSum& squares, std::int64_t count, bool sample) const {
    const WideDecimal total = widen();
    const WideDecimal spread = subtract(multiply(squares.widen(), {count}), multiply(total, total));
    if (spread.coefficient <= 0) return {};
    return divide(spread, {Int128{count} * (count - sample)});
}

Numeric NumericSum::variance(const NumericSum& squares, std::int64_t count, bool sample) const {
    if (has_plus_infinity_ || has_minus_infinity_) return kNotANumber;
    return narrow(wide_variance(squares, count, sample));
}

Numeric NumericSum::standard_deviation(const NumericSum& squares, std::int64_t count, bool sample) const {
    if (has_plus_infinity_ || has_minus_infinity_) return kNotANumber;
    const WideDecimal variance = wide_variance(squares, count, sample);
    return narrow(square_root(variance, variance.scale));
}

}  // namespace sortie::engine
