#include "examples/repl/variables.hpp"

#include "examples/repl/sql_text.hpp"

namespace repl {

std::optional<std::string> take_variable(std::string_view& text, const Variables& variables) {
    if (!text.starts_with(':')) return {};
    const bool has_quote = text.starts_with(":'") || text.starts_with(":\"");
    const std::string_view rest = text.substr(has_quote ? 2 : 1);
    const std::size_t length = name_length(rest);
    const auto found = variables.find(rest.substr(0, length));
    const char quote = has_quote ? text[1] : '\0';
    if (found == variables.end() || (has_quote && !rest.substr(length).starts_with(quote))) return {};
    text = rest.substr(length + has_quote);
    return has_quote ? in_quotes(found->second, quote) : found->second;
}

}  // namespace repl
