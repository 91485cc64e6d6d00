#pragma once

// What a function's name alone says about it.

#include <span>
#include <string_view>
#include <vector>

#include "types/type.hpp"

namespace sortie::engine {

/// Every built-in one, of any kind.
std::vector<std::string_view> all_function_names();
/// Whether it is one of the first release's aggregate, window or set-returning functions. A host's function
/// hides any that came later, so that its program goes on working.
bool hides_host_function(std::string_view name);
/// For a call that matched nothing: what it asks for, if PostgreSQL has that overload. Otherwise null.
const char* unsupported_overload(std::string_view name, std::span<const Type> types);

}  // namespace sortie::engine
