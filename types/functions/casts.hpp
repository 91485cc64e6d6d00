#pragma once

#include <optional>

#include "types/function.hpp"

namespace sortie::engine {

/// Where a cast may happen. Each allows what those before it do.
enum class Coercion : std::uint8_t {
    kImplicit,    // to match an operator or function
    kAssignment,  // to store in a column
    kExplicit,
};

constexpr bool is_integer(Type type) {
    return !type.is_array && type.id >= TypeId::kSmallint && type.id <= TypeId::kBigint;
}
constexpr bool is_number(Type type) {
    return !type.is_array && type.id >= TypeId::kSmallint && type.id <= TypeId::kNumeric;
}
constexpr bool is_datetime(Type type) {
    return !type.is_array && type.id >= TypeId::kDate && type.id <= TypeId::kTimestamptz;
}

constexpr Type without_modifiers(Type type) {
    type.precision = -1;
    type.scale = 0;
    return type;
}

bool can_cast(Type from, Type to, Coercion coercion);
/// For a cast that is allowed.
const Function& cast_function(Type from, Type to, Coercion coercion);

/// The type of a CASE or UNION with values of both. kUnknown gives way to the other.
std::optional<Type> common_type(Type a, Type b);

/// Calls a function once, outside any query.
Value call_function(const Function& function, const Value& argument, Type from, Type to, Context& context);

}  // namespace sortie::engine
