#pragma once

#include "session/compiled_statement.hpp"
#include "session/cursor.hpp"

namespace sortie::engine {

/// What stands behind a Statement: its syntax tree, and the last plan made from it.
/// Its methods are called inside Session::attempt.
class Prepared : public ProcessBound {
public:
    /// No `parsed` stands for a text without a statement.
    Prepared(std::shared_ptr<Session> session, std::optional<ParsedStatement> parsed)
        : session_(std::move(session)), parsed_(std::move(parsed)) {}

    Session& session() const { return *session_; }
    void close_inherited() noexcept { session_->close_inherited(); }
    std::size_t parameter_count() const { return parsed_ ? parsed_->parameter_count : 0; }

    /// Reports now what is wrong with the statement whatever its parameters will be.
    void check(const Interrupt& interrupt);
    /// A statement that returns no rows has run, and outside a block committed, when this returns.
    std::unique_ptr<Cursor> run(std::span<const Argument> values, const Interrupt& interrupt);

private:
    void compile(std::shared_ptr<const Catalog> catalog, std::span<const Argument> values,
                 const Interrupt& interrupt);

    std::shared_ptr<Session> session_;
    std::optional<ParsedStatement> parsed_;
    OpenPipes pipes_;
    std::shared_ptr<const CompiledStatement> compiled_;
    bool plan_has_run_ = false;
};

/// Throws 42601 if there is more than one statement.
std::optional<ParsedStatement> parse_single(std::string_view sql, Budget& budget, const Interrupt& interrupt);

}  // namespace sortie::engine
