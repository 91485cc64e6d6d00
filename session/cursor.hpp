#pragma once

#include "executor/nodes/execution.hpp"
#include "planner/plan/numeric_scales.hpp"
#include "session/commands/held_rows.hpp"
#include "session/host/row_reader.hpp"
#include "session/session.hpp"
#include "types/row_range.hpp"

namespace sortie::engine {

/// What stands behind a Result. It lets go of its memory and its snapshot as soon as the rows end.
class Cursor final : public ProcessBound, private UncommittedReader {
public:
    /// What to run for the rows. The pointers keep alive whatever owns the query and the columns.
    struct Source {
        std::shared_ptr<const PhysicalQuery> query;
        const std::vector<Column>* columns = nullptr;
        std::span<const NumericScale> scales = {};
    };

    /// Returns no rows until it is opened.
    Cursor(std::shared_ptr<Session> session, const Interrupt& interrupt);
    ~Cursor();

    void close_inherited() noexcept { session_->close_inherited(); }

    StatementScope& scope() { return scope_; }
    /// `tag` is the command tag. A `count` follows it, and without one a result counts its rows.
    void set_outcome(std::string_view tag, std::optional<std::uint64_t> count = {});
    /// The query reads the scope's snapshots.
    void open(Source source);
    /// For rows that have all been made.
    void open(Source source, std::unique_ptr<HeldRows> rows);
    /// Makes the first rows now, so that the statement can still start over.
    void look_ahead();
    /// Becomes as it was before it was opened.
    void start_over() noexcept;
    /// Lets go of the scope's snapshots, unless the rows need them.
    void end_statement() noexcept;

    bool returns_rows() const { return source_.columns != nullptr; }
    const std::vector<Column>& columns() const { return returns_rows() ? *source_.columns : no_columns_; }
    std::vector<Type> column_types() const;
    NumericScale scale_of(std::size_t column) const {
        return source_.scales.empty() ? NumericScale() : source_.scales[column];
    }
    /// For a reader that has lost some rows: every later read fails in the same way.
    void fail_with(std::exception_ptr failure) noexcept;
    std::uint64_t row_count() const { return count_; }
    std::string command_tag() const;

    /// Moves the reader to the next row. False at the end.
    bool next_row();
    /// See Result::ready.
    std::size_t ready() { return fetch() ? batch_->size() - next_in_batch_ : 0; }
    RowReader& reader() { return reader_; }
    /// Moves past what is left of the current batch, or else of the next, and returns it. Null at the end.
    std::pair<Batch*, RowRange> next_rows(std::size_t most = SIZE_MAX);

    /// Counts the rows that are left.
    void skip_rest();

private:
    bool fetch();
    void abandon() noexcept override;
    void close() noexcept;

    std::shared_ptr<Session> session_;
    std::uint64_t transaction_serial_;
    StatementScope scope_;
    Source source_;
    std::optional<Execution> execution_;
    std::unique_ptr<HeldRows> held_;
    /// Of the held rows.
    std::vector<Type> held_types_;
    bool was_abandoned_ = false;
    std::exception_ptr failure_;

    Batch* batch_ = nullptr;
    std::size_t next_in_batch_ = 0;
    RowReader reader_;

    std::string tag_;
    bool tag_has_count_ = false;
    std::uint64_t count_ = 0;
    std::vector<Column> no_columns_;
};

}  // namespace sortie::engine
