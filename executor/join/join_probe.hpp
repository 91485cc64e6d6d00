#pragma once

#include "executor/expr/evaluator.hpp"
#include "executor/join/join_table.hpp"

namespace sortie::engine {

/// What is known of a left row's matches. Two findings combine by OR.
enum class Match : std::uint8_t { kNone = 0, kUnknown = 1, kFound = 3 };

/// Shows some of a join's columns for pairs of a left row and a stored right row. It copies nothing: a column
/// is fetched from where it lies when somebody reads it, for the rows that are left by then.
class PairBatch {
public:
    PairBatch(std::vector<ColumnId> columns, const JoinShape& join, Environment& environment);

    /// A side with no rows gives NULLs. A column of neither side is left for the caller to fill.
    /// The rows must stay as they are while the batch is in use.
    Batch& assemble(Batch* left, Selection left_rows, std::span<const RowPointer> right_rows);
    const std::vector<ColumnId>& columns() const { return columns_; }

private:
    std::vector<ColumnId> columns_;
    const JoinShape& join_;
    std::vector<std::size_t> left_positions_;
    std::vector<std::size_t> right_positions_;
    Batch batch_;
};

/// Finds the matches of one batch of left rows in a table of right rows, a batch of pairs at a time:
/// one left row may have millions.
class JoinProbe {
public:
    JoinProbe(const JoinShape& join, const JoinTable& table, Environment& environment);

    /// `matches` holds what is known of each row so far, and is brought up to date if the join keeps_left.
    void start(Batch& left, Match* matches);
    bool is_done() const { return position_ == searching_.size(); }
    /// Finds more pairs that meet the join's condition; perhaps none.
    void advance();

    Selection left_rows() const { return left_rows_.span(); }
    std::span<const RowPointer> right_rows() const { return right_rows_.span(); }

private:
    void collect_candidates();
    void drop_unequal_keys();
    void apply_tests();
    void flag_right_rows();
    void drop_finished_rows();

    const JoinShape& join_;
    const JoinTable& table_;
    /// A semi, anti or mark join has its answer at the first match.
    bool needs_one_match_;
    std::vector<Expression> tests_;
    PairBatch tested_;
    Evaluator evaluator_;

    Batch* left_ = nullptr;
    Match* matches_ = nullptr;
    /// The left rows whose search goes on, and the next candidate of each.
    Array<RowIndex> searching_;
    Array<RowPointer> candidates_;
    std::size_t position_ = 0;
    /// How many candidates each takes at a time.
    std::size_t quota_ = 0;

    Array<RowIndex> left_rows_;
    Array<RowPointer> right_rows_;
};

}  // namespace sortie::engine
