#pragma once

#include <cstdint>
#include <string_view>

namespace repl {

/// What the shell must know of a statement without the engine, which may refuse even to parse it.
class StatementOutline {
public:
    /// Takes each word outside parentheses in turn, and an empty one for anything else but blanks and
    /// comments.
    void add(std::string_view word);

    /// Whether data follows it.
    bool copies_from_input() const { return copy_ == Copy::kFromInput; }
    /// Whether it opens a transaction when AUTOCOMMIT is off.
    bool needs_transaction() const { return needs_transaction_; }

private:
    enum class Copy : std::uint8_t { kNotSeen, kSeen, kAtSource, kFromInput } copy_ = Copy::kNotSeen;
    bool has_begun_ = false;
    bool needs_transaction_ = false;
};

}  // namespace repl
