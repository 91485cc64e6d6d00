#pragma once

#include "executor/expr/environment.hpp"
#include "executor/spill/row_store.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {

/// The rows over which one worker computes a Window node's functions.
struct WindowRows {
    const Window& window;
    const RowStore& store;
    /// The store's.
    std::span<const ColumnId> columns;
    Environment& environment;
    const Workspace& workspace;

    /// Where the columns are on which peers agree.
    std::vector<std::size_t> peer_keys() const {
        std::vector<std::size_t> keys = positions_of(columns, window.partition);
        for (const SortKey& key : window.order) keys.push_back(position_of(columns, key.column));
        return keys;
    }
};

/// Where a row stands among the others of its window.
struct RowPlace {
    std::size_t position = 0;
    RowRange partition;
    /// The rows that tie with it in the window's order. These three are set only if some function needs them.
    RowRange peers;
    /// Counts all the store's groups of peers, from 1.
    std::size_t peer_group = 0;
    std::size_t dense_rank = 0;
};

/// The rows of a frame: those before what it excludes, the current row where only its peers are excluded, and
/// those after. From one row to the next, the ends of the first and the last never move back.
using FramePieces = std::array<RowRange, 3>;

}  // namespace sortie::engine
