#pragma once

// What a function's name alone says about it.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "types/aggregate_signature.hpp"
#include "types/functions/overload.hpp"

namespace sortie::engine {

std::optional<AggregateKind> find_aggregate(std::string_view name);
std::optional<WindowKind> find_window_function(std::string_view name);
/// For percentiles and mode, the one parameter is the WITHIN GROUP value.
std::span<const Signature> signatures_of(AggregateKind kind);
std::span<const Signature> signatures_of(WindowKind kind);

/// Every built-in one, of any kind.
std::vector<std::string_view> all_function_names();
/// For a call that matched nothing: what it asks for, if PostgreSQL has that overload. Otherwise null.
const char* unsupported_overload(std::string_view name, std::span<const Type> types);

}  // namespace sortie::engine
