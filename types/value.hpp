#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "types/interval.hpp"
#include "types/numeric.hpp"
#include "types/type.hpp"

namespace sortie::engine {

/// Not std::monostate: libstdc++ 12 takes a variant of only strings and trivial types to hold a value
/// always, and crashes if copying its string runs out of memory. This constructor is not trivial.
struct NullValue {
    constexpr NullValue() = default;
    constexpr NullValue(const NullValue&) noexcept {}
    NullValue& operator=(const NullValue&) = default;
};

/// One value that owns its bytes: a constant, a parameter, a statistic. Its Type is kept beside it.
using Value = std::variant<NullValue, std::int64_t, double, Numeric, Interval, std::string>;

inline bool is_null(const Value& value) { return value.index() == 0; }

/// Calls `visit` with a default value of the C++ type that holds `form`.
template <class Visit>
decltype(auto) with_form(Form form, Visit&& visit) {
    switch (form) {
        case Form::kInt: return visit(std::int64_t{});
        case Form::kFloat: return visit(double{});
        case Form::kNumeric: return visit(Numeric{});
        case Form::kInterval: return visit(Interval{});
        default: return visit(std::string_view{});
    }
}

/// The content of a value that is not NULL, as the C++ type of its form.
template <class T>
T value_as(const Value& value) {
    return T(std::get<std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>>(value));
}

/// The other way round. Copies bytes.
template <class T>
Value value_of(T held) {
    return std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>(held);
}

}  // namespace sortie::engine
