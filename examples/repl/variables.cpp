#include "examples/repl/variables.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "examples/repl/missing_features.hpp"
#include "examples/repl/print_options.hpp"
#include "examples/repl/sql_text.hpp"

namespace repl {

bool is_switch(std::string_view name) { return name == "AUTOCOMMIT" || name == "ON_ERROR_STOP"; }

void assign(Variables& variables, const std::string& name, const std::string& value) {
    if (!is_switch(name) && !is_deciding_variable(name)) {
        variables[name] = value;
        return;
    }
    const bool is_for_terminals = name == "ON_ERROR_ROLLBACK" && boost::iequals(value, "interactive");
    const bool turns_on = !is_for_terminals && (value.empty() || parse_switch(name, value));
    if (turns_on && !is_switch(name)) throw MissingFeature(name);
    variables[name] = value.empty() ? "on" : value;
}

bool is_on(const Variables& variables, std::string_view name) {
    const auto found = variables.find(name);
    return found != variables.end() && parse_switch(name, found->second);
}

std::optional<std::string> take_variable(std::string_view& text, const Variables& variables) {
    if (!text.starts_with(':')) return {};
    if (text.starts_with(":{?")) {
        const std::string_view name = text.substr(3, name_length(text.substr(3)));
        if (!text.substr(3 + name.size()).starts_with('}')) return {};
        text.remove_prefix(4 + name.size());
        return variables.contains(name) ? "TRUE" : "FALSE";
    }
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
