// Each operation first tries 128-bit arithmetic, and turns to WideDecimal when that overflows.

#include "types/numeric.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "types/failure.hpp"
#include "types/number_checks.hpp"
#include "types/wide_decimal.hpp"

namespace sortie::engine {
namespace {

constexpr auto kPowersOfTen = [] {
    std::array<Int128, kNumericDigits + 1> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
}();

Numeric infinity_or_nan(int sign) { return sign == 0 ? kNotANumber : Numeric{sign, Numeric::kInfinite}; }
bool fits_numeric(Int128 value) { return value < kPowersOfTen.back() && value > -kPowersOfTen.back(); }

/// The coefficient that `value` has at a scale not below its own, if that fits.
std::optional<Int128> coefficient_at(Numeric value, int scale) {
    Int128 result = value.coefficient;
    const int shift = scale - value.scale;
    if (shift == 0) return result;
    if (shift > kNumericDigits || __builtin_mul_overflow(result, power_of_ten(shift), &result)) return {};
    return fits_numeric(result) ? std::optional(result) : std::nullopt;
}

/// -1, 0, 1 and 2 for minus infinity, finite values, infinity and NaN.
int special_rank(Numeric value) { return value.is_finite() ? 0 : value.is_nan() ? 2 : value.sign(); }

}  // namespace

Int128 power_of_ten(int exponent) { return kPowersOfTen[static_cast<std::size_t>(exponent)]; }

int count_digits(Numeric value) {
    const Int128 magnitude = value.magnitude();
    const auto high = static_cast<std::uint64_t>(magnitude >> 64);
    const int bits = high != 0 ? 128 - std::countl_zero(high)
                               : 64 - std::countl_zero(static_cast<std::uint64_t>(magnitude));
    const int at_least = bits * 1233 >> 12;  // log10(2)
    return at_least + (magnitude >= power_of_ten(at_least));
}

int compare(Numeric a, Numeric b) {
    if (a.scale == b.scale) return (a.coefficient > b.coefficient) - (a.coefficient < b.coefficient);
    if (!a.is_finite() || !b.is_finite()) return special_rank(a) > special_rank(b) ? 1 : -1;
    if (a.scale > b.scale) return -compare(b, a);
    if (a.coefficient == 0) return -b.sign();
    const auto scaled = coefficient_at(a, b.scale);
    return scaled ? (*scaled > b.coefficient) - (*scaled < b.coefficient) : a.sign();
}

// The distance from the middle of the range is | exponent | first 15 digits | whether more follow |.
std::uint64_t order_prefix(Numeric value) {
    constexpr int kKeptDigits = 15;
    constexpr int kKeptBits = 50;
    constexpr std::uint64_t kMiddle = std::uint64_t{1} << 63;
    if (value.is_nan()) return kMiddle + (kMiddle >> 1) + 2;
    if (value.coefficient == 0) return kMiddle;
    std::uint64_t distance = kMiddle >> 1;
    if (value.is_finite()) {
        const Int128 magnitude = value.magnitude();
        const int digits = std::min(count_digits(value), kNumericDigits);
        const Int128 unit = power_of_ten(std::abs(digits - kKeptDigits));
        const Int128 kept = digits <= kKeptDigits ? magnitude * unit : magnitude / unit;
        const int exponent = digits - value.scale + Numeric::kNaN;
        distance = (static_cast<std::uint64_t>(exponent) << kKeptBits | static_cast<std::uint64_t>(kept))
                       << 1 |
                   (digits > kKeptDigits && kept * unit != magnitude);
    }
    return value.coefficient > 0 ? kMiddle + distance : kMiddle - distance;
}

Numeric trim_scale(Numeric value) {
    if (!value.is_finite()) return value;
    for (; value.scale > 0 && value.coefficient % 10 == 0; --value.scale) value.coefficient /= 10;
    return value;
}

Numeric to_numeric(Int128 value) { return fits_numeric(value) ? Numeric{value} : narrow({value}); }

Numeric to_numeric(double value, int digits) {
    if (!std::isfinite(value)) return infinity_or_nan((value > 0) - (value < 0));
    std::array<char, 32> text;
    const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr;
    return *parse_numeric({text.data(), end});
}

double to_double(Numeric value) {
    if (!value.is_finite()) return value.is_nan() ? NAN : value.sign() * HUGE_VAL;
    // Both are exact as doubles, so the quotient is rounded once.
    if (value.magnitude() < Int128{1} << 53 && value.scale <= kNarrowDigits) {
        return static_cast<double>(static_cast<std::int64_t>(value.coefficient)) /
               static_cast<double>(static_cast<std::int64_t>(power_of_ten(value.scale)));
    }
    std::pmr::string text;
    append_numeric(text, value);
    double result = 0;
    std::from_chars(text.data(), text.data() + text.size(), result);
    return result;
}

Numeric negate(Numeric value) { return {-value.coefficient, value.scale}; }

Numeric add(Numeric a, Numeric b) {
    if (a.is_nan() || b.is_nan()) return kNotANumber;
    if (!a.is_finite() || !b.is_finite())
        return infinity_or_nan(std::clamp(special_rank(a) + special_rank(b), -1, 1));
    const std::uint8_t scale = std::max(a.scale, b.scale);
    const auto left = coefficient_at(a, scale);
    const auto right = coefficient_at(b, scale);
    Int128 sum;
    if (left && right && !__builtin_add_overflow(*left, *right, &sum) && fits_numeric(sum))
        return {sum, scale};
    return narrow(add(widen(a), widen(b)));
}

Numeric subtract(Numeric a, Numeric b) { return add(a, negate(b)); }

Numeric multiply(Numeric a, Numeric b) {
    if (!a.is_finite() || !b.is_finite()) return infinity_or_nan(a.sign() * b.sign());
    const int scale = a.scale + b.scale;
    Int128 product;
    if (scale <= kMaxNumericScale && !__builtin_mul_overflow(a.coefficient, b.coefficient, &product) &&
        fits_numeric(product)) {
        return {product, static_cast<std::uint8_t>(scale)};
    }
    return narrow(multiply(widen(a), widen(b)));
}

Numeric divide(Numeric a, Numeric b) {
    if (a.is_nan() || b.is_nan()) return kNotANumber;
    if (b.coefficient == 0) fail_division_by_zero();
    if (!b.is_finite()) return a.is_finite() ? Numeric{} : kNotANumber;
    if (!a.is_finite()) return infinity_or_nan(a.sign() * b.sign());
    return narrow(divide(widen(a), widen(b)));
}

Numeric divide_whole(Numeric a, Numeric b) {
    if (!a.is_finite() || !b.is_finite()) return divide(a, b);
    return narrow(divide(widen(a), widen(b), 0, Rounding::kTowardZero));
}

Numeric modulo(Numeric a, Numeric b) {
    if (a.is_nan() || b.is_nan()) return kNotANumber;
    if (b.coefficient == 0) fail_division_by_zero();
    if (!a.is_finite() || !b.is_finite()) return a.is_finite() ? a : kNotANumber;
    if (a.scale == b.scale) return {a.coefficient % b.coefficient, a.scale};
    return narrow(
        subtract(widen(a), multiply(divide(widen(a), widen(b), 0, Rounding::kTowardZero), widen(b))));
}

Numeric round(Numeric value, int scale, Rounding rounding) {
    if (!value.is_finite()) return value;
    scale = std::clamp(scale, -kMaxNumericScale, kMaxNumericScale);
    const int dropped = value.scale - scale;
    if (dropped <= 0) {
        if (const auto scaled = coefficient_at(value, scale))
            return {*scaled, static_cast<std::uint8_t>(scale)};
    } else if (scale >= 0 && dropped <= kNumericDigits && rounding == Rounding::kNearest) {
        const Int128 unit = power_of_ten(dropped);
        return {(value.coefficient + value.sign() * (unit / 2)) / unit, static_cast<std::uint8_t>(scale)};
    }
    return narrow(rescale(widen(value), scale, rounding));
}

Numeric constrain(Numeric value, int precision, int scale) {
    if (value.is_nan()) return value;
    const Numeric rounded = round(value, scale);
    const int digits = count_digits(rounded);
    if (rounded.is_finite() && (digits == 0 || digits - rounded.scale <= precision - scale)) return rounded;
    throw Error(
        sqlstate::kNumericValueOutOfRange, "numeric field overflow", {},
        fmt::format("A field with precision {}, scale {} must round to an absolute value less than 10^{}.",
                    precision, scale, precision - scale));
}

}  // namespace sortie::engine
