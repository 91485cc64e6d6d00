#pragma once

#include "executor/expr/evaluator.hpp"
#include "executor/join/candidates.hpp"
#include "executor/join/join_shape.hpp"

namespace sortie::engine {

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

/// Finds the matches of one batch of left rows among their candidates, a batch of pairs at a time:
/// one left row may have millions.
class JoinProbe {
public:
    JoinProbe(const JoinShape& join, std::unique_ptr<Candidates> candidates, Environment& environment);

    /// `matches` holds what is known of each row so far, and is brought up to date if the join keeps_left.
    void start(Batch& left, Match* matches);
    bool is_done() const { return candidates_->is_pass_done(); }
    /// Finds more pairs that meet the join's condition; perhaps none.
    void advance();

    Selection left_rows() const { return pairs_.left.span(); }
    std::span<const RowPointer> right_rows() const { return pairs_.right.span(); }

private:
    void apply_tests();
    void flag_right_rows();

    const JoinShape& join_;
    std::unique_ptr<Candidates> candidates_;
    /// A semi, anti, mark or as-of join has its answer at the first match.
    bool needs_one_match_;
    std::vector<Expression> tests_;
    PairBatch tested_;
    Evaluator evaluator_;

    Batch* left_ = nullptr;
    Match* matches_ = nullptr;
    /// How many candidates each left row takes in a pass.
    std::size_t quota_ = 0;
    Pairs pairs_;
};

}  // namespace sortie::engine
