#include "examples/repl/statement_buffer.hpp"

#include <algorithm>
#include <cctype>
#include <sortie/error.hpp>
#include <utility>

namespace repl {
namespace {

bool is_name_letter(char c) { return c == '_' || (c & 0x80) != 0 || std::isalnum(c) != 0; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::size_t name_length(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_letter) - text.begin());
}

/// The $tag$ that `text` starts with, if any.
std::string_view dollar_quote(std::string_view text) {
    const std::size_t end = 1 + name_length(text.substr(1));
    const bool is_parameter = end > 1 && text[1] >= '0' && text[1] <= '9';
    return !is_parameter && text.substr(end).starts_with('$') ? text.substr(0, end + 1) : "";
}

char take_letter(std::string_view& text) {
    if (text.empty()) throw sortie::Error("42601", "unterminated quoted string");
    const char letter = text.front();
    text.remove_prefix(1);
    return letter;
}

void take_quoted_argument(std::string_view& line, std::string& argument) {
    for (char letter = 0; (letter = take_letter(line)) != '\'' || line.starts_with('\'');
         argument += letter) {
        if (letter != '\'' && letter != '\\') continue;
        letter = take_letter(line);
        letter = letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter;
    }
}

}  // namespace

std::string in_quotes(std::string_view text, char quote) {
    std::string result(1, quote);
    for (const char letter : text) result.append(letter == quote ? 2 : 1, letter);
    return result + quote;
}

std::optional<std::string> take_variable(std::string_view& text, const Variables& variables) {
    const bool has_quote = text.starts_with(":'") || text.starts_with(":\"");
    const std::string_view rest = text.substr(has_quote ? 2 : 1);
    const std::size_t length = name_length(rest);
    const auto found = variables.find(rest.substr(0, length));
    const char quote = has_quote ? text[1] : '\0';
    if (found == variables.end() || (has_quote && !rest.substr(length).starts_with(quote))) return {};
    text = rest.substr(length + has_quote);
    return has_quote ? in_quotes(found->second, quote) : found->second;
}

std::vector<std::string> take_arguments(std::string_view& line, const Variables& variables) {
    std::vector<std::string> arguments;
    for (bool is_between = true; !line.empty() && line.front() != '\\';) {
        const bool was_between = std::exchange(is_between, is_blank(line.front()));
        if (was_between && !is_between) arguments.emplace_back();
        if (const auto value = line.front() == ':' ? take_variable(line, variables) : std::nullopt) {
            arguments.back() += *value;
        } else if (const char letter = take_letter(line); letter == '\'') {
            take_quoted_argument(line, arguments.back());
        } else if (letter == '"') {
            arguments.back() += letter;
            do {
                arguments.back() += take_letter(line);
            } while (arguments.back().back() != '"');
        } else if (!is_between) {
            arguments.back() += letter;
        }
    }
    if (line.starts_with("\\\\")) line.remove_prefix(2);
    return arguments;
}

void StatementBuffer::keep(std::string_view& line, std::size_t length) {
    length = std::min(length, line.size());
    text_ += line.substr(0, length);
    line.remove_prefix(length);
}

StatementBuffer::Stop StatementBuffer::scan(std::string_view& line) {
    while (!line.empty()) {
        const char next = line.front();
        if (!closing_.empty()) {
            scan_quoted(line);
        } else if (comment_depth_ > 0 || line.starts_with("/*")) {
            scan_comment(line);
        } else if (text_.empty() && (is_blank(next) || line.starts_with("--"))) {
            line.remove_prefix(is_blank(next) ? 1 : line.size());
        } else if (line.starts_with("--") || line.starts_with("::")) {
            keep(line, next == ':' ? 2 : line.size());
        } else if (next == '\'' || next == '"' || line.starts_with("E'") || line.starts_with("e'")) {
            has_escapes_ = is_name_letter(next);
            closing_ = line[has_escapes_];
            keep(line, 1 + has_escapes_);
        } else if (next == '$' && !dollar_quote(line).empty()) {
            has_escapes_ = false;
            closing_ = dollar_quote(line);
            keep(line, closing_.size());
        } else if (is_name_letter(next)) {
            keep(line, static_cast<std::size_t>(
                           std::ranges::find_if(line, [](char c) { return c != '$' && !is_name_letter(c); }) -
                           line.begin()));
        } else if (next == '\\') {
            line.remove_prefix(1);
            return Stop::kBackslash;
        } else if (const auto value = next == ':' ? take_variable(line, variables_) : std::nullopt) {
            text_ += *value;
        } else {
            keep(line, 1);
            if (next == '(') ++parentheses_;
            if (next == ')' && parentheses_ > 0) --parentheses_;
            if (next == ';' && parentheses_ == 0) return Stop::kSemicolon;
        }
    }
    return Stop::kEndOfLine;
}

void StatementBuffer::scan_quoted(std::string_view& line) {
    std::size_t at = 0;
    while (at < line.size() && !line.substr(at).starts_with(closing_))
        at += has_escapes_ && line[at] == '\\' ? 2U : 1U;
    if (at >= line.size()) return keep(line, at);
    const bool is_doubled = has_escapes_ && line.substr(at).starts_with("''");
    keep(line, at + closing_.size() + is_doubled);
    if (!is_doubled) closing_.clear();
}

void StatementBuffer::scan_comment(std::string_view& line) {
    const bool opens = line.starts_with("/*");
    const bool closes = line.starts_with("*/");
    comment_depth_ = comment_depth_ + opens - closes;
    const std::size_t length = opens || closes ? 2 : 1;
    text_.empty() ? line.remove_prefix(length) : keep(line, length);
}

std::string StatementBuffer::take() {
    closing_.clear();
    comment_depth_ = parentheses_ = 0;
    return std::exchange(text_, {});
}

char StatementBuffer::state() const {
    if (!closing_.empty()) return closing_.front();
    return comment_depth_ > 0 ? '*' : parentheses_ > 0 ? '(' : text_.empty() ? '=' : '-';
}

}  // namespace repl
