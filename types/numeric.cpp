// Each operation first tries 128-bit arithmetic, and turns to WideDecimal when that overflows.

#include "types/numeric.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/wide_decimal.hpp"

namespace sortie::engine {
namespace {

constexpr auto kPowersOfTen = [] {
    std::array<Int128, kNumericDigits + 1> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
}();

constexpr Numeric kNotANumber{0, Numeric::kNaN};

Numeric infinity_or_nan(int sign) { return sign == 0 ? kNotANumber : Numeric{sign, Numeric::kInfinite}; }
Int128 magnitude_of(Int128 value) { return value < 0 ? -value : value; }
bool fits_numeric(Int128 value) { return value < kPowersOfTen.back() && value > -kPowersOfTen.back(); }

int count_digits(Int128 magnitude) {
    const auto high = static_cast<std::uint64_t>(magnitude >> 64);
    const int bits = high != 0 ? 128 - std::countl_zero(high)
                               : 64 - std::countl_zero(static_cast<std::uint64_t>(magnitude));
    const int at_least = bits * 1233 >> 12;  // log10(2)
    return at_least + (magnitude >= power_of_ten(at_least));
}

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

std::optional<Numeric> parse_special_numeric(std::string_view word, int sign) {
    if (equal_ignoring_case(word, "infinity") || equal_ignoring_case(word, "inf"))
        return infinity_or_nan(sign);
    return {};
}

}  // namespace

Int128 power_of_ten(int exponent) { return kPowersOfTen[static_cast<std::size_t>(exponent)]; }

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
        const Int128 magnitude = magnitude_of(value.coefficient);
        const int digits = std::min(count_digits(magnitude), kNumericDigits);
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
    if (magnitude_of(value.coefficient) < Int128{1} << 53 && value.scale <= 18) {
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
    if (b.coefficient == 0) fail(sqlstate::kDivisionByZero, "division by zero");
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
    if (b.coefficient == 0) fail(sqlstate::kDivisionByZero, "division by zero");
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
    const int digits = count_digits(magnitude_of(rounded.coefficient));
    if (rounded.is_finite() && (digits == 0 || digits - rounded.scale <= precision - scale)) return rounded;
    throw Error(
        sqlstate::kNumericValueOutOfRange, "numeric field overflow", {},
        fmt::format("A field with precision {}, scale {} must round to an absolute value less than 10^{}.",
                    precision, scale, precision - scale));
}

std::optional<Numeric> parse_numeric(std::string_view text) {
    text = trim_spaces(text);
    if (equal_ignoring_case(text, "nan")) return kNotANumber;
    const int sign = text.starts_with('-') ? -1 : 1;
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);

    Int128 coefficient = 0;
    int first_dropped = -1;  // the 39th digit, which decides the rounding
    std::int64_t scale = 0;
    bool has_point = false;
    bool has_digit = false;
    std::size_t at = 0;
    for (; at < text.size(); ++at) {
        const char c = text[at];
        if (is_digit(c)) {
            has_digit = true;
            if (coefficient < power_of_ten(kNumericDigits - 1)) {
                coefficient = coefficient * 10 + (c - '0');
                scale += has_point;
            } else {
                if (first_dropped < 0) first_dropped = c - '0';
                scale -= !has_point;
            }
        } else if (c == '.' && !has_point) {
            has_point = true;
        } else if (c != '_' || at == 0 || !is_digit(text[at - 1]) || at + 1 == text.size() ||
                   !is_digit(text[at + 1])) {
            break;
        }
    }
    if (!has_digit) return parse_special_numeric(text, sign);
    if (at < text.size()) {
        if (to_lower(text[at++]) != 'e') return {};
        if (text.substr(at).starts_with('+') && !text.substr(at).starts_with("+-")) ++at;
        int exponent = 0;
        const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), exponent);
        if (error != std::errc{} || end != text.data() + text.size()) return {};
        scale -= exponent;
    }
    if (first_dropped < 0 && scale >= 0 && scale <= kMaxNumericScale) {
        return Numeric{sign * coefficient, static_cast<std::uint8_t>(scale)};
    }
    const int bounded =
        static_cast<int>(std::clamp<std::int64_t>(scale, -kMaxNumericScale, 2 * kMaxNumericScale));
    if (first_dropped < 0) return narrow({sign * coefficient, bounded});
    return narrow({(BigInt(coefficient) * 10 + first_dropped) * sign, bounded + 1});
}

void append_numeric(std::pmr::string& out, Numeric value) {
    if (value.coefficient < 0) out += '-';
    if (!value.is_finite()) {
        out += value.is_nan() ? "NaN" : "Infinity";
        return;
    }
    std::array<char, kNumericDigits + 2> buffer;
    const auto magnitude = magnitude_of(value.coefficient);
    const auto word = static_cast<std::uint64_t>(magnitude);
    const char* end = word == magnitude ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"), word)
                                        : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), magnitude);
    const std::string_view digits(buffer.data(), end);
    const std::size_t whole = digits.size() - std::min<std::size_t>(digits.size(), value.scale);
    if (whole > 0 && value.scale > 0) {
        std::shift_right(buffer.begin() + whole, buffer.begin() + digits.size() + 1, 1);
        buffer[whole] = '.';
        out.append(buffer.data(), digits.size() + 1);
        return;
    }
    out += whole == 0 ? "0" : digits;
    if (value.scale == 0) return;
    out += '.';
    out.append(value.scale - digits.size(), '0');
    out += digits;
}

}  // namespace sortie::engine
