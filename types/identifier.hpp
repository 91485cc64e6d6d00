#pragma once

#include <string>
#include <string_view>

namespace sortie::engine {

/// Whether PostgreSQL refuses this word, in lower case, as the bare name of a table or column.
bool is_reserved_word(std::string_view word);

/// In double quotes, if SQL needs them.
std::string quote_identifier(std::string_view name);

}  // namespace sortie::engine
