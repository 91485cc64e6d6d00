#pragma once

#include "executor/window/group_cursor.hpp"
#include "executor/window/window_rows.hpp"
#include "types/ordering.hpp"

namespace sortie::engine {

/// Finds one edge of each row's frame. Rows come in order, so the edge only moves forward.
class FrameEdge {
public:
    FrameEdge(const WindowRows& rows, const Frame& frame, bool is_end);

    /// For the rows of `current`, which stand at `places`.
    void find(std::span<const RowPlace> places, Batch& current, std::size_t* edges);
    /// After the store has changed.
    void restart();

private:
    std::size_t find_by_group(const RowPlace& place);
    template <class T>
    std::size_t find_by_value(RowRange partition, T moved_key);

    const Interrupt& interrupt_;
    FrameBound::Kind kind_;
    Frame::Unit unit_;
    bool is_end_;
    std::size_t offset_ = 0;
    /// For GROUPS with an offset.
    std::optional<GroupCursor> groups_;

    // For RANGE with an offset.
    std::size_t key_column_ = 0;
    std::size_t moved_key_column_ = 0;
    Direction direction_;
    RowStore::Cursor cursor_;
    std::size_t edge_ = 0;
};

}  // namespace sortie::engine
