#pragma once

#include <optional>
#include <string_view>

#include "types/type.hpp"

namespace sortie::engine {

/// By any one-word name: "int8", "bigint".
std::optional<TypeId> find_type(std::string_view name);
/// Whether this is a type that PostgreSQL has and we lack.
bool is_unsupported_type(std::string_view name);
/// PostgreSQL's internal name, which it gives to a column that is a cast: "int8".
std::string_view short_type_name(Type type);

}  // namespace sortie::engine
