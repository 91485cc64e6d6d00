#include "examples/repl/statement_buffer.hpp"

#include <algorithm>
#include <utility>

#include "examples/repl/line_source.hpp"
#include "examples/repl/sql_text.hpp"

namespace repl {
namespace {

/// The $tag$ that `text` starts with, if any.
std::string_view dollar_quote(std::string_view text) {
    const std::size_t end = 1 + name_length(text.substr(1));
    const bool is_parameter = end > 1 && text[1] >= '0' && text[1] <= '9';
    return !is_parameter && text.substr(end).starts_with('$') ? text.substr(0, end + 1) : "";
}

}  // namespace

void StatementBuffer::keep(std::string_view& line, std::size_t length) {
    length = std::min(length, line.size());
    text_ += line.substr(0, length);
    line.remove_prefix(length);
}

void StatementBuffer::note(std::string_view word) {
    if (outline_ != nullptr && parentheses_ == 0) outline_->add(word);
}

StatementOutline StatementBuffer::outline_of(std::string_view sql) {
    const Variables none;
    StatementOutline outline;
    StatementBuffer buffer(none);
    buffer.outline_ = &outline;
    for (TextLines lines(sql); std::optional<std::string_view> line = lines.next_line("");) {
        while (buffer.scan(*line) != Stop::kEndOfLine) continue;
    }
    return outline;
}

StatementBuffer::Stop StatementBuffer::scan(std::string_view& line) {
    while (!line.empty()) {
        const char next = line.front();
        const char after = line.size() > 1 ? line[1] : '\0';
        const auto sees = [&](const char(&pair)[3]) { return next == pair[0] && after == pair[1]; };
        if (!closing_.empty()) {
            scan_quoted(line);
        } else if (comment_depth_ > 0 || sees("/*")) {
            scan_comment(line);
        } else if (text_.empty() && (is_blank(next) || sees("--"))) {
            line.remove_prefix(is_blank(next) ? 1 : line.size());
        } else if (sees("--") || sees("::")) {
            keep(line, next == ':' ? 2 : line.size());
        } else if (next == '\'' || next == '"' || sees("E'") || sees("e'")) {
            note({});
            has_escapes_ = is_name_letter(next);
            closing_ = line[has_escapes_];
            keep(line, 1 + has_escapes_);
        } else if (next == '$' && !dollar_quote(line).empty()) {
            has_escapes_ = false;
            closing_ = dollar_quote(line);
            keep(line, closing_.size());
        } else if (is_name_letter(next)) {
            const std::size_t length = name_length(line);
            note(line.substr(0, length));
            keep(line, length);
            while (line.starts_with('$'))
                keep(line, 1 + name_length(line.substr(1)));  // within a name, no quote
        } else if (next == '\\') {
            line.remove_prefix(1);
            return Stop::kBackslash;
        } else if (const auto value = take_variable(line, variables_)) {
            text_ += *value;
        } else {
            if (!is_blank(next) && next != ';') note({});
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
