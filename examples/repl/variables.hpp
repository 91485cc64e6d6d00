#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace repl {

/// What \set and -v define.
using Variables = std::map<std::string, std::string, std::less<>>;

/// Whether the shell reads this variable as on or off. Such a one is always set.
bool is_switch(std::string_view name);
/// Throws sortie::Error for a value that a variable with a meaning to the shell cannot take.
void assign(Variables& variables, const std::string& name, const std::string& value);
bool is_on(const Variables& variables, std::string_view name);

/// If `text` starts with :name, :'name' or :"name" and the variable is set, takes that and returns its value.
/// :{?name} gives TRUE or FALSE, for whether it is set.
std::optional<std::string> take_variable(std::string_view& text, const Variables& variables);

}  // namespace repl
