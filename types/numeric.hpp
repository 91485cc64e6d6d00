#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>

namespace sortie::engine {

__extension__ using Int128 = __int128;

inline constexpr int kNumericDigits = 38;
inline constexpr int kNarrowDigits = 18;  // every coefficient of so many fits 64 bits
inline constexpr int kMaxNumericScale = 250;

/// An exact decimal of up to 38 digits: coefficient / 10^scale. 1.50 and 1.5 are equal but print differently.
/// Packed, because these 17 bytes are also its form in a row.
struct __attribute__((packed)) Numeric {
    /// Scales that mark the special values. An infinity's coefficient is its sign.
    static constexpr std::uint8_t kInfinite = 254;
    static constexpr std::uint8_t kNaN = 255;

    Int128 coefficient = 0;
    std::uint8_t scale = 0;

    bool is_finite() const { return scale < kInfinite; }
    bool is_narrow() const { return is_finite() && coefficient == static_cast<std::int64_t>(coefficient); }
    bool is_nan() const { return scale == kNaN; }
    int sign() const { return (coefficient > 0) - (coefficient < 0); }
    Int128 magnitude() const { return coefficient < 0 ? -coefficient : coefficient; }
};

/// A finite one whose coefficient fits 64 bits, as nearly all do.
struct __attribute__((packed)) NarrowNumeric {
    std::int64_t coefficient = 0;
    std::uint8_t scale = 0;
};

inline constexpr Numeric kNotANumber{0, Numeric::kNaN};

/// In the coefficient; 0 for zero.
int count_digits(Numeric value);

/// Negative, zero or positive. NaN equals itself and is above everything else.
int compare(Numeric a, Numeric b);

/// A word that never contradicts compare(): a < b gives prefix(a) <= prefix(b), and equal values give
/// equal words. If its lowest bit is 0, only equal values share it.
std::uint64_t order_prefix(Numeric value);

/// Without trailing zeros after the point, so that equal values have equal bytes.
Numeric trim_scale(Numeric value);

// Results have PostgreSQL's scale. One with more than 38 digits is rounded to fit, and if its whole
// part alone has more, 22003 is thrown.

Numeric to_numeric(Int128 value);
/// From the value's first `digits` significant digits.
Numeric to_numeric(double value, int digits);
double to_double(Numeric value);

Numeric negate(Numeric value);
Numeric add(Numeric a, Numeric b);
Numeric subtract(Numeric a, Numeric b);
Numeric multiply(Numeric a, Numeric b);
Numeric divide(Numeric a, Numeric b);
/// The quotient without its fraction, and what that leaves.
Numeric divide_whole(Numeric a, Numeric b);
Numeric modulo(Numeric a, Numeric b);

enum class Rounding : std::uint8_t { kNearest, kTowardZero, kDown, kUp };
/// To `scale` digits after the point; a negative scale rounds before it.
Numeric round(Numeric value, int scale, Rounding rounding = Rounding::kNearest);
/// To numeric(precision, scale).
Numeric constrain(Numeric value, int precision, int scale);

Numeric square_root(Numeric value);
Numeric exponential(Numeric value);
Numeric natural_log(Numeric value);
Numeric logarithm(Numeric base, Numeric value);
Numeric power(Numeric base, Numeric exponent);

/// Nothing if the text is not a number.
std::optional<Numeric> parse_numeric(std::string_view text);
void append_numeric(std::pmr::string& out, Numeric value);

/// For exponents from 0 to 38.
Int128 power_of_ten(int exponent);

}  // namespace sortie::engine
