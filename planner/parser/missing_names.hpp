#pragma once

// Names that PostgreSQL knows. They tell a feature that we lack (0A000) from a misspelling, and are asked
// only about a name that we have not found, so one that has since been added does no harm here.

#include <string_view>

namespace sortie::engine {

bool is_missing_type(std::string_view name);
bool is_missing_function(std::string_view name);
/// Of those that take text, or a literal of a type that we lack.
bool is_missing_operator(std::string_view symbol);
bool is_missing_setting(std::string_view name);

}  // namespace sortie::engine
