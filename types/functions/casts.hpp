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

bool can_cast(Type from, Type to, Coercion coercion);
/// For a cast that is allowed, and will be called in that zone.
const Function& cast_function(Type from, Type to, Coercion coercion, const TimeZone& zone = {});

/// The type of a CASE or UNION with values of both. kUnknown gives way to the other.
std::optional<Type> common_type(Type a, Type b);

}  // namespace sortie::engine
