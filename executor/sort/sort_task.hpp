#pragma once

#include "executor/runtime/learned_bounds.hpp"
#include "executor/sort/row_order.hpp"
#include "planner/estimate/block_sizing.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

/// How many of a sort's first rows will be read.
struct SortBound {
    std::optional<std::size_t> rows;
    /// And the peers of the last.
    bool with_ties = false;
    /// If it is given, the sort is to deliver the rows from this position on, and none past `rows`.
    std::optional<std::size_t> offset = {};
};

/// What a sort is asked to do.
struct SortTask {
    /// Of the batches that will be added.
    std::vector<Type> input;
    /// Which of their columns to keep. These are the output.
    std::vector<std::size_t> columns;
    /// By position in `columns`.
    std::vector<KeyColumn> keys;
    SortBound bound;
    /// For each lane.
    SortMemoryPlan memory;
    std::size_t share = 0;
    /// How many workers will add rows.
    std::size_t lanes = 1;
    /// Where to tell which first keys are still wanted, if anywhere.
    LearnedBounds* first_keys = nullptr;
    /// Whether the numerics that are not keys may be short: see RowLayout.
    bool shortens_numerics = false;

    /// Where the first `count` keys stand in the batches that will be added.
    std::vector<std::size_t> leading_columns(std::size_t count) const {
        std::vector<std::size_t> positions;
        for (const KeyColumn& key : std::span(keys).first(count)) positions.push_back(columns[key.column]);
        return positions;
    }
};

inline std::vector<KeyColumn> key_columns(const Ordering& order, std::span<const ColumnId> columns) {
    std::vector<KeyColumn> keys;
    keys.reserve(order.size());
    for (const SortKey& key : order) keys.push_back({position_of(columns, key.column), key.direction});
    return keys;
}

}  // namespace sortie::engine
