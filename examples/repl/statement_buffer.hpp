#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "examples/repl/statement_outline.hpp"
#include "examples/repl/variables.hpp"

namespace repl {

/// Gathers lines into statements, filling in :variables. It follows quotes and comments as it goes,
/// so that a statement of any number of lines is scanned once.
class StatementBuffer {
public:
    enum class Stop : std::uint8_t { kEndOfLine, kSemicolon, kBackslash };

    explicit StatementBuffer(const Variables& variables) : variables_(variables) {}

    /// Takes text from the front of `line`, up to and with whatever it stops at.
    Stop scan(std::string_view& line);
    /// The statement so far. The buffer starts afresh.
    std::string take();

    /// Of a whole statement, whose variables have been filled in.
    static StatementOutline outline_of(std::string_view sql);

    bool empty() const { return text_.empty() && comment_depth_ == 0; }
    /// For the prompt: = at the start, - within a statement, or what is still open: ' " $ * (
    char state() const;

private:
    void scan_quoted(std::string_view& line);
    void scan_comment(std::string_view& line);
    void keep(std::string_view& line, std::size_t length);
    void note(std::string_view word);

    const Variables& variables_;
    std::string text_;
    /// What will end the open quote.
    std::string closing_;
    bool has_escapes_ = false;
    std::size_t comment_depth_ = 0;
    std::size_t parentheses_ = 0;
    StatementOutline* outline_ = nullptr;
};

}  // namespace repl
