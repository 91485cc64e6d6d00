#pragma once

// Reads what follows the name of a backslash command.

#include <string>
#include <string_view>
#include <vector>

#include "examples/repl/variables.hpp"

namespace repl {

/// Takes the arguments up to the end of the line or the next command. Single quotes are removed, and
/// double quotes kept. Throws sortie::Error if one is left open.
std::vector<std::string> take_arguments(std::string_view& line, const Variables& variables);
/// Passes over them, and never fails.
void skip_arguments(std::string_view& line);

/// Takes the next word, quoted text or parenthesized list, as it stands.
std::string_view take_token(std::string_view& text);

}  // namespace repl
