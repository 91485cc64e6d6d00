// How a join whose right input does not fit gets smaller.
//
// Both inputs are split by hash, so that each pair of partitions can be joined alone. A pair that is still
// too large is split again. That cannot help when one key has too many rows, or there are no keys. Then the
// right rows are taken a tableful at a time, and the left ones are read again for each.
#pragma once

#include "executor/join/join_rows.hpp"
#include "executor/spill/partition_reader.hpp"

namespace sortie::engine {

/// Makes the JoinRows of one join, and keeps count of what they spill.
class JoinRowsMaker {
public:
    JoinRowsMaker(const JoinShape& join, const Site& site, Context& context)
        : join_(join), site_(site), context_(context) {}

    /// What the rows of a table may take; its slots need the rest.
    std::size_t row_share() const { return site_.share - site_.share / 4; }
    /// How many partitions a side is split into.
    std::size_t fan_out() const;

    std::shared_ptr<JoinRows> make(JoinRows::Side side, std::size_t partitions, std::size_t depth) const;
    /// Runs a pipeline into one, and finishes it.
    std::shared_ptr<JoinRows> collect(StagePtr input, JoinRows::Side side, std::size_t partitions,
                                      std::size_t depth);
    /// The same, but leaves the rows on disk.
    std::shared_ptr<JoinRows> split(StagePtr input, JoinRows::Side side, std::size_t partitions,
                                    std::size_t depth);

    std::size_t spilled_bytes() const { return spilled_bytes_; }

private:
    const JoinShape& join_;
    const Site& site_;
    Context& context_;
    std::size_t spilled_bytes_ = 0;
};

class SpilledJoin {
public:
    /// Right rows that are in memory, and the left rows to look up in them.
    struct Tableful {
        std::shared_ptr<JoinRows> right;
        const PartitionedRows& left;
        PartitionRange left_range;
        /// Whether these left rows have met no other right rows yet, and whether they will meet no more.
        bool is_first;
        bool is_last;
    };

    /// `right` is the whole right input, on disk. Runs `left` to its end.
    SpilledJoin(const JoinShape& join, std::shared_ptr<JoinRows> right, StagePtr left, JoinRowsMaker& maker,
                const Site& site);

    /// Nothing at the end. The last one is no longer in use.
    std::optional<Tableful> next();

private:
    struct Pair {
        std::shared_ptr<JoinRows> left;
        std::shared_ptr<JoinRows> right;
        PartitionRange range;
        bool can_split = false;
    };

    StagePtr scan(JoinRows& rows, PartitionRange range) const;
    bool fits(RowTotals right) const;
    void add_pairs(const std::shared_ptr<JoinRows>& left, const std::shared_ptr<JoinRows>& right);
    void split_pair();
    Tableful next_of_loop(bool is_first);

    const JoinShape& join_;
    JoinRowsMaker& maker_;
    const Site& site_;
    std::vector<Pair> pending_;
    Pair pair_;

    /// While a pair is taken a tableful at a time.
    std::optional<PieceCursor> cursor_;
    std::optional<PartitionReader> reader_;
    Batch* unloaded_ = nullptr;
    std::size_t first_unloaded_ = 0;
};

}  // namespace sortie::engine
