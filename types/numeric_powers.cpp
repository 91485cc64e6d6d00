// Roots, logarithms and powers of numerics. The series run in binary fixed point, with far more
// bits than a result has digits, and the result is rounded once to the scale PostgreSQL chooses.

#include <cmath>

#include "types/failure.hpp"
#include "types/number_checks.hpp"
#include "types/wide_decimal.hpp"

namespace sortie::engine {
namespace {

constexpr unsigned kFractionBits = 300;
constexpr int kFractionDigits = 85;

BigInt fixed_one() { return BigInt(1) << kFractionBits; }
BigInt to_fixed(const WideDecimal& value) {
    return rescale({value.coefficient * fixed_one(), value.scale}, 0).coefficient;
}
WideDecimal from_fixed(const BigInt& value) { return divide({value}, {fixed_one()}, kFractionDigits); }

/// For 1 <= x <= 2, as 2 atanh((x - 1) / (x + 1)).
BigInt log_series(const BigInt& x) {
    BigInt term = ((x - fixed_one()) << kFractionBits) / (x + fixed_one());
    const BigInt square = term * term >> kFractionBits;
    BigInt sum;
    for (unsigned n = 1; !term.is_zero(); n += 2, term = term * square >> kFractionBits) sum += term / n;
    return sum * 2;
}

BigInt log_of_integer(const BigInt& value) {
    const auto bits = msb(value);
    return log_series(value << kFractionBits >> bits) + log_series(fixed_one() * 2) * bits;
}

const BigInt& log_of_ten() {
    static const BigInt log = log_of_integer(10);
    return log;
}

BigInt fixed_log(Numeric value) {
    return log_of_integer(abs(widen(value).coefficient)) - log_of_ten() * value.scale;
}

/// e^x, with 16 significant digits and at least `least_scale`.
Numeric rounded_exponential(const BigInt& x, int least_scale) {
    const BigInt tens = x / log_of_ten();
    if (tens > kNumericDigits) fail(sqlstate::kNumericValueOutOfRange, "value overflows numeric format");
    if (tens < -kMaxNumericScale) return {0, kMaxNumericScale};
    const BigInt rest = x - tens * log_of_ten();
    BigInt sum;
    BigInt term = fixed_one();
    for (unsigned n = 1; !term.is_zero(); term = term * rest / fixed_one() / n++) sum += term;
    WideDecimal result = from_fixed(sum);
    result.scale -= static_cast<int>(tens);
    return narrow(rescale(result, std::max(kSignificantDigits - static_cast<int>(tens), least_scale)));
}

/// About the power of ten of ln(value).
int log_exponent(Numeric value) {
    const WideDecimal from_one = subtract(widen(value), {1});
    if (subtract({abs(from_one.coefficient), from_one.scale}, {1, 1}).coefficient <= 0)
        return leading_exponent(from_one);
    return static_cast<int>(std::log10(std::fabs(std::log(to_double(value)))));
}

void require_positive(Numeric value) {
    require_logarithm_domain(value.sign() == 0 && !value.is_nan(), value.sign() < 0);
}

Numeric exact_power(Numeric base, int exponent, int least_scale) {
    WideDecimal result{1};
    for (int i = 0; i < std::abs(exponent); ++i) result = multiply(result, widen(base));
    const double tens = base.sign() == 0 ? 0 : exponent * std::log10(std::fabs(to_double(base)));
    const int scale = std::max(kSignificantDigits - static_cast<int>(tens), least_scale);
    return narrow(exponent < 0 ? divide({1}, result, scale) : rescale(result, scale));
}

}  // namespace

Numeric square_root(Numeric value) {
    require_square_root_domain(value.sign() < 0);
    if (!value.is_finite()) return value;
    const WideDecimal wide = widen(value);
    const int whole_digits = (leading_exponent(wide) >> 2) * 2 + 1;
    return narrow(square_root(wide, std::max(kSignificantDigits - whole_digits, wide.scale)));
}

Numeric exponential(Numeric value) {
    if (!value.is_finite()) return value.sign() < 0 ? Numeric{} : value;
    return rounded_exponential(to_fixed(widen(value)), value.scale);
}

Numeric natural_log(Numeric value) {
    require_positive(value);
    if (!value.is_finite()) return value;
    const int scale = std::max<int>(kSignificantDigits - log_exponent(value), value.scale);
    return narrow(rescale(from_fixed(fixed_log(value)), scale));
}

Numeric logarithm(Numeric base, Numeric value) {
    if (base.is_nan() || value.is_nan()) return base.is_nan() ? base : value;
    require_positive(base);
    require_positive(value);
    if (base.is_finite() && !value.is_finite()) return value;  // in PostgreSQL, for a base below 1 too
    if (!base.is_finite() || !value.is_finite()) return divide(natural_log(value), natural_log(base));
    if (compare(base, {1}) == 0) fail_division_by_zero();
    const int scale = std::max<int>(
        {kSignificantDigits - log_exponent(value) + log_exponent(base), base.scale, value.scale});
    return narrow(divide({fixed_log(value)}, {fixed_log(base)}, scale));
}

Numeric power(Numeric base, Numeric exponent) {
    constexpr int kMostExactFactors = 64;
    const Numeric trimmed = trim_scale(exponent);
    require_power_domain(base.sign() == 0 && !base.is_nan() && exponent.sign() < 0,
                         base.sign() < 0 && trimmed.is_finite() && trimmed.scale > 0);
    if (!base.is_finite() || !exponent.is_finite())
        return to_numeric(std::pow(to_double(base), to_double(exponent)), 1);
    const int least_scale = std::max(base.scale, exponent.scale);
    if (trimmed.scale == 0 && trimmed.coefficient <= kMostExactFactors &&
        trimmed.coefficient >= -kMostExactFactors) {
        return exact_power(base, static_cast<int>(trimmed.coefficient), least_scale);
    }
    if (base.sign() == 0) return {0, kSignificantDigits};
    const BigInt logarithm = rescale(multiply({fixed_log(base)}, widen(exponent)), 0).coefficient;
    const Numeric magnitude = rounded_exponential(logarithm, least_scale);
    return base.sign() < 0 && trimmed.coefficient % 2 != 0 ? negate(magnitude) : magnitude;
}

}  // namespace sortie::engine
