#pragma once

#include "executor/expr/environment.hpp"
#include "executor/spill/row_store.hpp"

namespace sortie::engine {

/// Positions in a RowStore, from `begin` up to but not including `end`.
struct RowRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
    bool operator==(const RowRange&) const = default;
};

/// Where a row stands among the others of its window.
struct RowPlace {
    std::size_t position = 0;
    RowRange partition;
    /// The rows that tie with it in the window's order.
    RowRange peers;
    std::size_t dense_rank = 0;
};

/// Finds one edge of each row's frame. Rows come in order, so the edge only moves forward.
class FrameEdge {
public:
    /// `columns` are the store's.
    FrameEdge(const Window& window, const Frame& frame, bool is_end, std::span<const ColumnId> columns,
              RowStore& store, Environment& environment);

    /// The row is current[row].
    std::size_t find(const RowPlace& place, Batch& current, std::size_t row);
    /// After the store has changed.
    void restart();

private:
    std::size_t find_by_value(const RowPlace& place, const Vector& moved_keys, std::size_t row);

    FrameBound::Kind kind_;
    bool is_range_;
    bool is_end_;
    std::size_t offset_ = 0;
    // For RANGE with an offset.
    std::size_t key_column_ = 0;
    std::size_t moved_key_column_ = 0;
    Direction direction_;
    RowStore::Cursor cursor_;
    std::size_t edge_ = 0;
};

}  // namespace sortie::engine
