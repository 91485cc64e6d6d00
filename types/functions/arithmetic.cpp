// The operators on numbers.

#include <cmath>

#include "types/functions/narrow_numerics.hpp"
#include "types/functions/overload.hpp"
#include "types/number_checks.hpp"

namespace sortie::engine {
namespace {

template <class T>
struct IntegerOps {
    using Held = Int;
    static constexpr TypeId kType = sizeof(T) == 2   ? TypeId::kSmallint
                                    : sizeof(T) == 4 ? TypeId::kInteger
                                                     : TypeId::kBigint;
    static Int add(Int a, Int b) {
        T result;
        if (__builtin_add_overflow(a, b, &result)) fail_out_of_range(kType);
        return result;
    }
    static Int subtract(Int a, Int b) {
        T result;
        if (__builtin_sub_overflow(a, b, &result)) fail_out_of_range(kType);
        return result;
    }
    static Int multiply(Int a, Int b) {
        T result;
        if (__builtin_mul_overflow(a, b, &result)) fail_out_of_range(kType);
        return result;
    }
    static Int divide(Int a, Int b) {
        if (b == 0) fail_division_by_zero();
        return b == -1 ? negate(a) : static_cast<T>(a) / static_cast<T>(b);
    }
    static Int modulo(Int a, Int b) {
        if (b == 0) fail_division_by_zero();
        return b == -1 ? 0 : static_cast<T>(a) % static_cast<T>(b);
    }
    static Int negate(Int a) { return subtract(0, a); }
    static Int absolute(Int a) { return a < 0 ? negate(a) : a; }
    static Int shift_left(Int a, Int bits) { return static_cast<T>(a << (bits & kShiftMask)); }
    static Int shift_right(Int a, Int bits) { return a >> (bits & kShiftMask); }

    static constexpr int kShiftMask = sizeof(T) == 8 ? 63 : 31;
};

template <class T>
struct FloatOps {
    using Held = double;
    static double add(double a, double b) { return checked_float_of(a, b, static_cast<T>(a + b)); }
    static double subtract(double a, double b) { return checked_float_of(a, b, static_cast<T>(a - b)); }
    static double multiply(double a, double b) {
        return checked_float_of(a, b, static_cast<T>(a * b), a == 0 || b == 0);
    }
    static double divide(double a, double b) {
        if (b == 0 && !std::isnan(a)) fail_division_by_zero();
        return checked_float_of(a, b, static_cast<T>(a / b), a == 0 || std::isinf(b));
    }
    static double negate(double a) { return -a; }
    static double absolute(double a) { return std::fabs(a); }
};

struct NumericOps {
    using Held = Numeric;
    static Numeric add(Numeric a, Numeric b) { return engine::add(a, b); }
    static Numeric subtract(Numeric a, Numeric b) { return engine::subtract(a, b); }
    static Numeric multiply(Numeric a, Numeric b) { return engine::multiply(a, b); }
    static Numeric divide(Numeric a, Numeric b) { return engine::divide(a, b); }
    static Numeric negate(Numeric a) { return engine::negate(a); }
    static Numeric absolute(Numeric a) { return a.sign() < 0 ? negate(a) : a; }
};

/// Takes any number of arguments, from left to right, so that a long chain need not be a deep tree.
template <class T, T (*Step)(T, T)>
void fold(const Invocation& call) {
    if constexpr (std::is_same_v<T, Numeric>) {
        if (Step == NumericOps::add && add_narrow(call)) return;
        if (Step == NumericOps::subtract && subtract_narrow(call)) return;
        if (Step == NumericOps::multiply && multiply_narrow(call)) return;
    }
    T* out = call.result.data<T>();
    const T* left = call.args[0]->data<T>();
    for (const Vector* arg : call.args.subspan(1)) {
        for (const T* right = arg->data<T>(); const RowIndex row : call.rows)
            out[row] = Step(left[row], right[row]);
        left = out;
    }
}

template <class T>
T unchanged(T value) {
    return value;
}

template <class Ops>
constexpr auto four_operations(Type left, Type right, Type result) {
    using T = typename Ops::Held;
    return std::array{
        overload<fold<T, Ops::add>>("+", {left, right}, result),
        overload<fold<T, Ops::subtract>>("-", {left, right}, result),
        overload<fold<T, Ops::multiply>>("*", {left, right}, result),
        overload<fold<T, Ops::divide>>("/", {left, right}, result),
    };
}

template <std::size_t... Sizes>
constexpr auto joined(const std::array<Overload, Sizes>&... parts) {
    std::array<Overload, (Sizes + ...)> all{};
    auto next = all.begin();
    ((next = std::copy(parts.begin(), parts.end(), next)), ...);
    return all;
}

template <class Ops>
constexpr auto number_operations(Type type) {
    return joined(four_operations<Ops>(type, type, type),
                  std::array{
                      overload<Ops::negate>("-", {type}, type),
                      overload<unchanged<typename Ops::Held>>("+", {type}, type),
                      overload<Ops::absolute>("abs", {type}, type),
                      overload<Ops::absolute>("@", {type}, type),
                  });
}

Int bitwise_and(Int a, Int b) { return a & b; }
Int bitwise_or(Int a, Int b) { return a | b; }
Int bitwise_xor(Int a, Int b) { return a ^ b; }
Int bitwise_not(Int a) { return ~a; }

template <class T>
constexpr auto integer_operations(Type type) {
    using Ops = IntegerOps<T>;
    return joined(number_operations<Ops>(type),
                  std::array{
                      overload<Ops::modulo>("%", {type, type}, type),
                      overload<Ops::modulo>("mod", {type, type}, type),
                      overload<bitwise_and>("&", {type, type}, type),
                      overload<bitwise_or>("|", {type, type}, type),
                      overload<bitwise_xor>("#", {type, type}, type),
                      overload<bitwise_not>("~", {type}, type),
                      overload<Ops::shift_left>("<<", {type, TypeId::kInteger}, type),
                      overload<Ops::shift_right>(">>", {type, TypeId::kInteger}, type),
                  });
}

}  // namespace

std::span<const Overload> arithmetic_overloads() {
    using enum TypeId;
    static constexpr auto kTable =
        joined(integer_operations<std::int16_t>(kSmallint), integer_operations<std::int32_t>(kInteger),
               integer_operations<std::int64_t>(kBigint), number_operations<FloatOps<float>>(kReal),
               number_operations<FloatOps<double>>(kDouble), number_operations<NumericOps>(kNumeric),
               // These make a real with any other number a double, as in PostgreSQL.
               four_operations<FloatOps<double>>(kReal, kDouble, kDouble),
               four_operations<FloatOps<double>>(kDouble, kReal, kDouble),
               std::array{overload<modulo>("%", {kNumeric, kNumeric}, kNumeric),
                          overload<modulo>("mod", {kNumeric, kNumeric}, kNumeric)});
    return kTable;
}

}  // namespace sortie::engine
