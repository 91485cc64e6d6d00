// PostgreSQL's errors for arithmetic, which integers, floats and numerics share.

#pragma once

#include <cmath>
#include "types/failure.hpp"
#include "types/numeric.hpp"
#include "types/type.hpp"

namespace sortie::engine {

[[noreturn]] inline void fail_division_by_zero() { fail(sqlstate::kDivisionByZero, "division by zero"); }

[[noreturn]] inline void fail_out_of_range(TypeId type) {
    fail(sqlstate::kNumericValueOutOfRange, "{} out of range", type_name(type));
}

/// `type` is one of the integers.
inline std::int64_t checked_integer(Int128 value, TypeId type) {
    const Int128 end = Int128{1} << (type == TypeId::kSmallint ? 15 : type == TypeId::kInteger ? 31 : 63);
    if (value < -end || value >= end) fail_out_of_range(type);
    return static_cast<std::int64_t>(value);
}

/// An infinity or a zero is an error, unless the arguments could really give one.
inline double checked_float(double result, bool may_be_infinite, bool may_be_zero) {
    if (std::isinf(result) && !may_be_infinite) [[unlikely]]
        fail(sqlstate::kNumericValueOutOfRange, "value out of range: overflow");
    if (!may_be_zero && result == 0) [[unlikely]]
        fail(sqlstate::kNumericValueOutOfRange, "value out of range: underflow");
    return result;
}

/// The same for a result that an infinite `a` or `b` excuses.
inline double checked_float_of(double a, double b, double result, bool may_be_zero = true) {
    return checked_float(result, std::isinf(result) && (std::isinf(a) || std::isinf(b)), may_be_zero);
}

inline void require_square_root_domain(bool is_negative) {
    if (is_negative) fail(sqlstate::kInvalidArgumentForPower, "cannot take square root of a negative number");
}

inline void require_logarithm_domain(bool is_zero, bool is_negative) {
    if (is_zero || is_negative)
        fail(sqlstate::kInvalidArgumentForLog, "cannot take logarithm of {}",
             is_zero ? "zero" : "a negative number");
}

inline void require_power_domain(bool is_zero_to_negative, bool is_negative_to_fraction) {
    if (is_zero_to_negative)
        fail(sqlstate::kInvalidArgumentForPower, "zero raised to a negative power is undefined");
    if (is_negative_to_fraction)
        fail(sqlstate::kInvalidArgumentForPower,
             "a negative number raised to a non-integer power yields a complex result");
}

}  // namespace sortie::engine
