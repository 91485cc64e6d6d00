#pragma once

// Decimals of any size, for the steps of a calculation that do not fit a Numeric.

#include <boost/multiprecision/cpp_int.hpp>

#include "types/numeric.hpp"

namespace sortie::engine {

/// Holds 512 bits without the heap.
using BigInt =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<512>, boost::multiprecision::et_off>;

/// coefficient / 10^scale. The scale may be negative.
struct WideDecimal {
    BigInt coefficient;
    int scale = 0;
};

/// PostgreSQL gives an inexact result at least this many significant digits.
inline constexpr int kSignificantDigits = 16;

/// `value` is finite.
WideDecimal widen(Numeric value);
Numeric narrow(const WideDecimal& value);

/// The power of ten of the first digit; 0 for zero.
int leading_exponent(const WideDecimal& value);
WideDecimal rescale(const WideDecimal& value, int scale, Rounding rounding = Rounding::kNearest);

WideDecimal add(const WideDecimal& a, const WideDecimal& b);
WideDecimal subtract(const WideDecimal& a, const WideDecimal& b);
WideDecimal multiply(const WideDecimal& a, const WideDecimal& b);
WideDecimal divide(const WideDecimal& a, const WideDecimal& b, int scale,
                   Rounding rounding = Rounding::kNearest);
/// To the scale that PostgreSQL chooses.
WideDecimal divide(const WideDecimal& a, const WideDecimal& b);
WideDecimal square_root(const WideDecimal& value, int scale);

}  // namespace sortie::engine
