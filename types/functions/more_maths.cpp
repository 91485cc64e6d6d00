// The rarer functions of numbers.

#include <cfloat>
#include <cmath>

#include "types/failure.hpp"
#include "types/functions/overload.hpp"

namespace sortie::engine {
namespace {

double within(double value, double least, double most) {
    if (value < least || value > most) fail(sqlstate::kNumericValueOutOfRange, "input is out of range");
    return value;
}

Numeric factorial(Int count) {
    if (count < 0) fail(sqlstate::kNumericValueOutOfRange, "factorial of a negative number is undefined");
    Numeric product{1};
    for (; count > 1; --count) product = multiply(product, Numeric{count});
    return product;
}

}  // namespace

std::span<const Overload> more_maths_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload("cot", {kDouble}, kDouble,
                 [](double x) { return 1 / std::tan(within(x, -DBL_MAX, DBL_MAX)); }),
        overload("asinh", {kDouble}, kDouble, [](double x) { return std::asinh(x); }),
        overload("acosh", {kDouble}, kDouble, [](double x) { return std::acosh(within(x, 1, HUGE_VAL)); }),
        overload("atanh", {kDouble}, kDouble, [](double x) { return std::atanh(within(x, -1, 1)); }),
        overload("erf", {kDouble}, kDouble, [](double x) { return std::erf(x); }),
        overload("erfc", {kDouble}, kDouble, [](double x) { return std::erfc(x); }),
        overload<factorial>("factorial", {kBigint}, kNumeric),
        overload(
            "min_scale", {kNumeric}, kInteger,
            [](Numeric x) { return x.is_finite() ? std::optional<Int>(trim_scale(x).scale) : std::nullopt; }),
    };
    return kTable;
}

}  // namespace sortie::engine
