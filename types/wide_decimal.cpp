#include "types/wide_decimal.hpp"

#include "types/failure.hpp"
#include "types/number_checks.hpp"

namespace sortie::engine {
namespace {

BigInt big_power_of_ten(int exponent) {
    BigInt power = power_of_ten(exponent % kNumericDigits);
    for (; exponent >= kNumericDigits; exponent -= kNumericDigits)
        power *= BigInt(power_of_ten(kNumericDigits));
    return power;
}

BigInt rounded_quotient(const BigInt& dividend, const BigInt& divisor, Rounding rounding) {
    BigInt quotient;
    BigInt remainder;
    divide_qr(dividend, divisor, quotient, remainder);
    if (remainder.is_zero()) return quotient;
    const int sign = dividend.sign() * divisor.sign();
    const bool away = rounding == Rounding::kNearest
                          ? abs(remainder) * 2 >= abs(divisor)
                          : rounding == (sign > 0 ? Rounding::kUp : Rounding::kDown);
    return away ? quotient + sign : quotient;
}

/// PostgreSQL holds digits in groups of four, and its choice of scale shows it.
struct LeadingGroup {
    int weight;
    BigInt digits;

    explicit LeadingGroup(const WideDecimal& value)
        : weight(leading_exponent(value) >> 2),
          digits(abs(rescale(value, -4 * weight, Rounding::kTowardZero).coefficient)) {}
};

}  // namespace

WideDecimal widen(Numeric value) { return {BigInt(Int128{value.coefficient}), value.scale}; }

Numeric narrow(const WideDecimal& value) {
    const int whole_digits = value.coefficient.is_zero() ? 0 : leading_exponent(value) + 1;
    if (whole_digits > kNumericDigits)
        fail(sqlstate::kNumericValueOutOfRange, "value overflows numeric format");
    const int scale = std::clamp(value.scale, 0, std::min(kMaxNumericScale, kNumericDigits - whole_digits));
    const WideDecimal rounded = rescale(value, scale);
    const auto coefficient = static_cast<Int128>(rounded.coefficient);
    const Int128 limit = power_of_ten(kNumericDigits);
    if (coefficient == limit || coefficient == -limit) return narrow(rounded);  // rounding added a digit
    return {coefficient, static_cast<std::uint8_t>(scale)};
}

int leading_exponent(const WideDecimal& value) {
    if (value.coefficient.is_zero()) return 0;
    const BigInt magnitude = abs(value.coefficient);
    const int at_least =
        static_cast<int>(static_cast<double>(msb(magnitude)) * 0.30102999566398);  // log10(2)
    return at_least + (magnitude >= big_power_of_ten(at_least + 1)) - value.scale;
}

WideDecimal rescale(const WideDecimal& value, int scale, Rounding rounding) {
    if (scale >= value.scale) return {value.coefficient * big_power_of_ten(scale - value.scale), scale};
    return {rounded_quotient(value.coefficient, big_power_of_ten(value.scale - scale), rounding), scale};
}

WideDecimal add(const WideDecimal& a, const WideDecimal& b) {
    const int scale = std::max(a.scale, b.scale);
    return {rescale(a, scale).coefficient + rescale(b, scale).coefficient, scale};
}

WideDecimal subtract(const WideDecimal& a, const WideDecimal& b) { return add(a, {-b.coefficient, b.scale}); }

WideDecimal multiply(const WideDecimal& a, const WideDecimal& b) {
    return {a.coefficient * b.coefficient, a.scale + b.scale};
}

WideDecimal divide(const WideDecimal& a, const WideDecimal& b, int scale, Rounding rounding) {
    if (b.coefficient.is_zero()) fail_division_by_zero();
    const int shift = scale + b.scale - a.scale;
    return {rounded_quotient(a.coefficient * big_power_of_ten(std::max(shift, 0)),
                             b.coefficient * big_power_of_ten(std::max(-shift, 0)), rounding),
            scale};
}

WideDecimal divide(const WideDecimal& a, const WideDecimal& b) {
    const LeadingGroup top(a);
    const LeadingGroup bottom(b);
    const int weight = top.weight - bottom.weight - (top.digits <= bottom.digits);
    return divide(a, b, std::max({kSignificantDigits - 4 * weight, a.scale, b.scale, 0}));
}

WideDecimal square_root(const WideDecimal& value, int scale) {
    const BigInt square = rescale(value, 2 * (scale + 1), Rounding::kTowardZero).coefficient;
    if (square.is_zero()) return {0, scale};
    BigInt root = BigInt(1) << (msb(square) / 2 + 1);
    for (BigInt next; (next = (root + square / root) >> 1) < root;) root = next;
    return rescale({root, scale + 1}, scale);
}

}  // namespace sortie::engine
