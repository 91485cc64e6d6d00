#include "examples/repl/command_arguments.hpp"

#include <sortie/error.hpp>

#include "examples/repl/missing_features.hpp"
#include "examples/repl/sql_text.hpp"

namespace repl {
namespace {

void skip_blanks(std::string_view& text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

char take_letter(std::string_view& text) {
    if (text.empty()) throw sortie::Error("42601", "unterminated quoted string");
    const char letter = text.front();
    text.remove_prefix(1);
    return letter;
}

/// From just after an opening quote. Two quotes stand for one, and a backslash escapes what follows.
std::string take_single_quoted(std::string_view& line) {
    std::string text;
    while (true) {
        char letter = take_letter(line);
        if (letter == '\'' && !line.starts_with('\'')) return text;
        if (letter == '\'' || letter == '\\') {
            letter = take_letter(line);
            letter = letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter;
        }
        text += letter;
    }
}

std::string take_argument(std::string_view& line, const Variables& variables) {
    std::string argument;
    while (!line.empty() && !is_blank(line.front()) && line.front() != '\\') {
        if (const auto value = take_variable(line, variables)) {
            argument += *value;
        } else if (const char letter = take_letter(line); letter == '\'') {
            argument += take_single_quoted(line);
        } else if (letter == '`') {
            throw MissingFeature("a command in backquotes");
        } else if (letter == '"') {
            argument += letter;
            do {
                argument += take_letter(line);
            } while (argument.back() != '"');
        } else {
            argument += letter;
        }
    }
    return argument;
}

}  // namespace

std::vector<std::string> take_arguments(std::string_view& line, const Variables& variables) {
    std::vector<std::string> arguments;
    for (skip_blanks(line); !line.empty() && line.front() != '\\'; skip_blanks(line))
        arguments.push_back(take_argument(line, variables));
    if (line.starts_with("\\\\")) line.remove_prefix(2);  // SQL follows
    return arguments;
}

void skip_arguments(std::string_view& line) {
    for (char quote = 0; !line.empty() && (quote != 0 || line.front() != '\\');) {
        const char letter = take_letter(line);
        if (quote == '\'' && letter == '\\' && !line.empty()) take_letter(line);
        if (letter == '\'' || letter == '"' || letter == '`')
            quote = quote == 0 ? letter : quote == letter ? '\0' : quote;
    }
    if (line.starts_with("\\\\")) line.remove_prefix(2);
}

std::string_view take_token(std::string_view& text) {
    skip_blanks(text);
    std::size_t length = 0;
    int depth = 0;
    for (char quote = 0; length < text.size();) {
        const char next = text[length];
        if (quote == 0 && depth == 0 && (is_blank(next) || next == ';' || (next == '(' && length > 0))) break;
        ++length;
        if (quote != 0) {
            if (next == quote) quote = 0;
        } else if (next == '\'' || next == '"') {
            quote = next;
        } else if (next == '(') {
            ++depth;
        } else if (next == ')' && --depth == 0) {
            break;
        }
    }
    const std::string_view token = text.substr(0, length);
    text.remove_prefix(length);
    return token;
}

}  // namespace repl
