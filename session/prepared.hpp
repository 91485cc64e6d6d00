#pragma once

#include "session/compiled_statement.hpp"
#include "session/cursor.hpp"

namespace sortie::engine {

/// A statement on its way to being run, and what stands behind a Statement.
/// Its methods are called inside Session::attempt.
class Prepared : public ProcessBound {
public:
    /// For one run. No `parsed` stands for a text without a statement.
    Prepared(std::shared_ptr<Session> session, std::optional<ParsedStatement> parsed);
    /// For any number of runs. Reports now what is wrong with the statement whatever its parameters will be.
    Prepared(const std::shared_ptr<Session>& session, std::string_view sql, const Interrupt& interrupt);
    Prepared(const Prepared&) = delete;
    ~Prepared() { session_->plans.remove(compilation_); }

    Session& session() const { return *session_; }
    void close_inherited() noexcept { session_->close_inherited(); }
    std::size_t parameter_count() const { return hints_.size(); }

    /// Those that its result would have now.
    std::vector<Column> describe(const Interrupt& interrupt);
    /// A statement that returns no rows has run, and outside a block committed, when this returns.
    std::unique_ptr<Cursor> run(std::span<const Argument> values, const Interrupt& interrupt);

private:
    void check(const Interrupt& interrupt);
    void recall(const Interrupt& interrupt);
    void compile_if_stale(const Snapshot& seen, std::span<const Argument> values, const Interrupt& interrupt);
    void keep() noexcept;

    std::shared_ptr<Session> session_;
    /// Empty for one run, and for a text without a statement.
    std::string sql_;
    Reservation memory_;
    /// The types that the parameters' values last had.
    std::vector<Type> hints_;
    std::shared_ptr<StatementFiles> files_ = std::make_shared<StatementFiles>();
    Compilation compilation_;
    bool has_run_ = false;
};

/// Throws 42601 if there is more than one statement.
std::optional<ParsedStatement> parse_single(std::string_view sql, Budget& budget, const Interrupt& interrupt);

}  // namespace sortie::engine
