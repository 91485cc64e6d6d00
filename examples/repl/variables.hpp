#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace repl {

/// What \set and -v define.
using Variables = std::map<std::string, std::string, std::less<>>;

/// If `text` starts with :name, :'name' or :"name" and the variable is set, takes that and returns its value.
std::optional<std::string> take_variable(std::string_view& text, const Variables& variables);

}  // namespace repl
