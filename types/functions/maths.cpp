// The common functions of numbers. more_maths.cpp has the rarer ones.

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/functions/random_engine.hpp"
#include "types/number_checks.hpp"

namespace sortie::engine {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

double cube_root(double x) { return std::cbrt(x); }

double float_square_root(double x) {
    require_square_root_domain(x < 0);
    return std::sqrt(x);
}

double float_power(double base, double exponent) {
    require_power_domain(base == 0 && exponent < 0, base < 0 && std::floor(exponent) < exponent);
    const bool has_infinity = std::isinf(base) || std::isinf(exponent);
    return checked_float(std::pow(base, exponent), has_infinity, has_infinity || base == 0);
}

double positive_for_log(double x) {
    require_logarithm_domain(x == 0, x < 0);
    return x;
}

double float_log10(double x) { return std::log10(positive_for_log(x)); }
Numeric numeric_log10(Numeric x) { return logarithm({10}, x); }
double float_ceiling(double x) { return std::ceil(x); }

template <double (*F)(double)>
double trigonometric(double x) {
    const double result = F(x);
    if (std::isnan(result) && !std::isnan(x))
        fail(sqlstate::kNumericValueOutOfRange, "input is out of range");
    return result;
}

template <Rounding Mode>
Numeric round_whole(Numeric x) {
    return round(x, 0, Mode);
}

template <Rounding Mode>
Numeric round_at(Numeric x, Int scale) {
    return round(x, static_cast<int>(scale), Mode);
}

std::uint64_t unsigned_size(Int x) {
    return x < 0 ? -static_cast<std::uint64_t>(x) : static_cast<std::uint64_t>(x);
}

Int common_divisor(const Invocation& call, Int a, Int b) {
    return checked_integer(std::gcd(unsigned_size(a), unsigned_size(b)), call.result.type().id);
}

Int common_multiple(const Invocation& call, Int a, Int b) {
    if (a == 0 || b == 0) return 0;
    const Int128 part = unsigned_size(a) / std::gcd(unsigned_size(a), unsigned_size(b));
    return checked_integer(part * unsigned_size(b), call.result.type().id);
}

void require_buckets(bool are_well_defined) {
    if (are_well_defined) return;
    fail(sqlstate::kInvalidArgumentForWidthBucket,
         "width_bucket needs a positive count, different finite bounds and no NaN");
}

Int float_bucket(double x, double low, double high, Int count) {
    require_buckets(count > 0 && !std::isnan(x) && std::isfinite(low) && std::isfinite(high) && low != high);
    if (low < high ? x < low : x > low) return 0;
    if (low < high ? x >= high : x <= high) return checked_integer(count + 1, TypeId::kInteger);
    return std::min(
        static_cast<Int>(static_cast<double>(count) * ((x / 2 - low / 2) / (high / 2 - low / 2))) + 1, count);
}

Int numeric_bucket(Numeric x, Numeric low, Numeric high, Int count) {
    const int direction = compare(high, low);
    require_buckets(count > 0 && !x.is_nan() && low.is_finite() && high.is_finite() && direction != 0);
    if (compare(x, low) * direction < 0) return 0;
    if (compare(x, high) * direction >= 0) return checked_integer(count + 1, TypeId::kInteger);
    return static_cast<Int>(
               divide_whole(multiply(subtract(x, low), {count}), subtract(high, low)).coefficient) +
           1;
}

void random_fraction(const Invocation& call) {
    for (std::mt19937_64& engine = random_engine(); const RowIndex row : call.rows)
        store_result(call.result, row, std::ldexp(static_cast<double>(engine() >> 11), -53));
}

void random_between(const Invocation& call) {
    for_each_row<Int, Int>(call, [&call, &engine = random_engine()](RowIndex row, Int low, Int high) {
        if (low > high)
            fail(sqlstate::kInvalidParameterValue, "lower bound must be less than or equal to upper bound");
        store_result(call.result, row, std::uniform_int_distribution(low, high)(engine));
    });
}

}  // namespace

std::span<const Overload> maths_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<float_ceiling>("ceil", {kDouble}, kDouble),
        overload<float_ceiling>("ceiling", {kDouble}, kDouble),
        overload("floor", {kDouble}, kDouble, [](double x) { return std::floor(x); }),
        overload("round", {kDouble}, kDouble, [](double x) { return std::rint(x); }),
        overload("trunc", {kDouble}, kDouble, [](double x) { return std::trunc(x); }),
        overload("sign", {kDouble}, kDouble, [](double x) -> double { return (x > 0) - (x < 0); }),
        overload<float_square_root>("sqrt", {kDouble}, kDouble),
        overload<float_square_root>("|/", {kDouble}, kDouble),
        overload<float_power>("^", {kDouble, kDouble}, kDouble),
        overload<float_power>("pow", {kDouble, kDouble}, kDouble),
        overload<float_power>("power", {kDouble, kDouble}, kDouble),
        overload<cube_root>("cbrt", {kDouble}, kDouble),
        overload<cube_root>("||/", {kDouble}, kDouble),
        overload("exp", {kDouble}, kDouble,
                 [](double x) { return checked_float(std::exp(x), std::isinf(x), std::isinf(x)); }),
        overload("ln", {kDouble}, kDouble, [](double x) { return std::log(positive_for_log(x)); }),
        overload<float_log10>("log", {kDouble}, kDouble),
        overload<float_log10>("log10", {kDouble}, kDouble),
        overload("pi", {}, kDouble, [] { return std::numbers::pi; }),
        overload("degrees", {kDouble}, kDouble,
                 [](double x) { return checked_float(x / kRadiansPerDegree, std::isinf(x), true); }),
        overload("radians", {kDouble}, kDouble, [](double x) { return x * kRadiansPerDegree; }),
        overload<trigonometric<::sin>>("sin", {kDouble}, kDouble),
        overload<trigonometric<::cos>>("cos", {kDouble}, kDouble),
        overload<trigonometric<::tan>>("tan", {kDouble}, kDouble),
        overload<trigonometric<::asin>>("asin", {kDouble}, kDouble),
        overload<trigonometric<::acos>>("acos", {kDouble}, kDouble),
        overload<trigonometric<::atan>>("atan", {kDouble}, kDouble),
        overload<trigonometric<::sinh>>("sinh", {kDouble}, kDouble),
        overload<trigonometric<::cosh>>("cosh", {kDouble}, kDouble),
        overload<trigonometric<::tanh>>("tanh", {kDouble}, kDouble),
        overload("atan2", {kDouble, kDouble}, kDouble, [](double y, double x) { return std::atan2(y, x); }),
        overload<float_bucket>("width_bucket", {kDouble, kDouble, kDouble, kInteger}, kInteger),

        overload<round_whole<Rounding::kUp>>("ceil", {kNumeric}, kNumeric),
        overload<round_whole<Rounding::kUp>>("ceiling", {kNumeric}, kNumeric),
        overload<round_whole<Rounding::kDown>>("floor", {kNumeric}, kNumeric),
        overload<round_whole<Rounding::kNearest>>("round", {kNumeric}, kNumeric),
        overload<round_whole<Rounding::kTowardZero>>("trunc", {kNumeric}, kNumeric),
        overload<round_at<Rounding::kNearest>>("round", {kNumeric, kInteger}, kNumeric),
        overload<round_at<Rounding::kTowardZero>>("trunc", {kNumeric, kInteger}, kNumeric),
        overload("sign", {kNumeric}, kNumeric, [](Numeric x) { return x.is_nan() ? x : Numeric{x.sign()}; }),
        overload<divide_whole>("div", {kNumeric, kNumeric}, kNumeric),
        overload("sqrt", {kNumeric}, kNumeric, [](Numeric x) { return square_root(x); }),
        overload<power>("^", {kNumeric, kNumeric}, kNumeric),
        overload<power>("pow", {kNumeric, kNumeric}, kNumeric),
        overload<power>("power", {kNumeric, kNumeric}, kNumeric),
        overload<exponential>("exp", {kNumeric}, kNumeric),
        overload<natural_log>("ln", {kNumeric}, kNumeric),
        overload<numeric_log10>("log", {kNumeric}, kNumeric),
        overload<numeric_log10>("log10", {kNumeric}, kNumeric),
        overload<logarithm>("log", {kNumeric, kNumeric}, kNumeric),
        overload("scale", {kNumeric}, kInteger,
                 [](Numeric x) { return x.is_finite() ? std::optional(Int{x.scale}) : std::nullopt; }),
        overload<trim_scale>("trim_scale", {kNumeric}, kNumeric),
        overload<numeric_bucket>("width_bucket", {kNumeric, kNumeric, kNumeric, kInteger}, kInteger),

        overload<common_divisor>("gcd", {kInteger, kInteger}, kInteger),
        overload<common_divisor>("gcd", {kBigint, kBigint}, kBigint),
        overload<common_multiple>("lcm", {kInteger, kInteger}, kInteger),
        overload<common_multiple>("lcm", {kBigint, kBigint}, kBigint),
        overload<random_fraction>("random", {}, kDouble).with(Volatility::kVolatile),
        overload<random_between>("random", {kInteger, kInteger}, kInteger).with(Volatility::kVolatile),
        overload<random_between>("random", {kBigint, kBigint}, kBigint).with(Volatility::kVolatile),
    };
    return kTable;
}

}  // namespace sortie::engine
