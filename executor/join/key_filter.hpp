// What a join's build side tells the sources below its probe side: which values of one key it has.
//
// Integers in a modest range get a bit each. Other keys get a Bloom filter, with three bits in one word, so a
// test is one load. Either way a row that can have no partner is dropped before the filters, joins and
// aggregates in between see it.
#pragma once

#include "executor/join/join_rows.hpp"
#include "executor/runtime/learned_bounds.hpp"
#include "planner/physical/scan_bounds.hpp"

namespace sortie::engine {

class KeyFilter {
public:
    KeyFilter(const JoinKey& key, std::span<const ScannedColumn> sources, Context& context);

    /// Before any of the sources is read.
    void learn(JoinRows& right, const JoinShape& join, std::size_t key, const Workspace& workspace);

    const std::shared_ptr<LearnedBounds>& bounds() const { return bounds_; }
    bool knows_anything() const { return has_range_ || !words_.empty(); }
    /// Those of the rows whose value in this column may be a key. They are written to `out`, which may be
    /// where they are. It drops at least all that bounds() does.
    Selection keep(Batch& batch, std::size_t column, Selection rows, RowIndex* out) const;

private:
    Selection keep_integers(const Vector& values, Selection rows, RowIndex* out) const;
    void add(Batch& keys);

    bool matches_null_;
    bool is_integer_;
    /// The most rows that any source would test.
    double tested_rows_ = 0;
    std::shared_ptr<LearnedBounds> bounds_;

    bool has_range_ = false;
    std::int64_t lowest_ = INT64_MAX;
    std::int64_t highest_ = INT64_MIN;
    bool is_exact_ = false;
    Array<std::uint64_t> words_;
};

}  // namespace sortie::engine
