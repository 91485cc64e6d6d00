#pragma once

#include "executor/expr/evaluator.hpp"
#include "executor/hash/row_hash_table.hpp"

namespace sortie::engine {

/// What is known of a left row's matches. Ordered, so that the better finding is the larger.
enum class Match : std::uint8_t { kNone, kUnknown, kFound };

/// Builds some of a join's columns from pairs of a left row and a packed right row.
class PairBatch {
public:
    PairBatch(std::vector<ColumnId> columns, const Plan& join, const RowLayout& right_layout,
              Runtime& runtime);

    /// A side with no rows gives NULLs. A column of neither side is left for the caller to fill.
    Batch& assemble(Batch* left, Selection left_rows, std::span<const RowPointer> right_rows);
    const std::vector<ColumnId>& columns() const { return columns_; }

private:
    std::vector<ColumnId> columns_;
    std::vector<std::size_t> left_positions_;
    std::vector<std::size_t> right_positions_;
    std::size_t left_count_;
    const RowLayout& right_layout_;
    Batch batch_;
};

/// Finds the matches of one batch of left rows in a table of right rows, a batch of pairs at a time:
/// one left row may have millions.
class JoinProbe {
public:
    JoinProbe(const Plan& plan, const RowHashTable& table, const RowLayout& right_layout, Runtime& runtime);

    /// `matches` holds what is known of each row so far, and is brought up to date.
    void start(Batch& left, std::span<const std::size_t> key_columns, std::uint64_t seed,
               std::span<Match> matches);
    bool is_done() const { return row_ == matches_.size(); }
    /// Finds more pairs that meet the join's condition; perhaps none.
    void advance();

    Selection left_rows() const { return left_rows_.span(); }
    std::span<const RowPointer> right_rows() const { return right_rows_.span(); }

private:
    void collect_candidates();
    void start_row(std::size_t row);

    const Join& join_;
    const RowHashTable& table_;
    /// A semi, anti or mark join has its answer at the first match.
    bool needs_one_match_;
    std::vector<Expression> tests_;
    PairBatch tested_;
    Evaluator evaluator_;

    Batch* left_ = nullptr;
    HashedKeys keys_;
    std::span<Match> matches_;
    std::size_t row_ = 0;
    RowHashTable::Entry* entry_ = nullptr;
    Array<RowIndex> left_rows_;
    Array<RowPointer> right_rows_;
};

/// Whether a NULL among its keys keeps this row from matching anything.
bool has_null_key(const Join& join, const HashedKeys& keys, std::size_t row);

}  // namespace sortie::engine
