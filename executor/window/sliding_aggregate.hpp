#pragma once

// An aggregate over a frame that moves forward, in constant time for each row on average.
//
// Adding the rows that enter the frame is easy; removing those that leave is impossible for max and
// inexact for floats. So the frame is cut at a *pivot*. Rows after it are added to one state as they
// enter. For the rows before it, the aggregate of every suffix is computed once, backwards, and
// dropped as its first row leaves. The answer combines the longest suffix with that state. When the
// suffixes run out, the pivot jumps to the frame's end.
//
//   frame   | 3 1 4 1 | 5 9        suffixes: 3141, 141, 41, 1      after the pivot: 59
//
// A state for every suffix would not fit in memory for a huge frame, so only every square root'th is
// kept, and those between are filled in when they are reached.

#include "executor/aggregate/row_feed.hpp"
#include "executor/window/frame_edge.hpp"
#include "memory/free_list_context.hpp"

namespace sortie::engine {

class SlidingAggregate {
public:
    SlidingAggregate(const AggregateCall& call, std::span<const ColumnId> columns, RowStore& store,
                     Environment& environment);

    /// Neither edge of `frame` may be before that of the last one.
    void compute(RowRange frame, Vector& out, std::size_t row, GenerationContext& arena);
    /// After the store has changed.
    void restart();

private:
    /// Reads rows into a state.
    struct Reader {
        RowStore::Cursor cursor;
        RowFeed feed;
        RowRange page;

        void add(RowRange rows, AggregateState& state);
    };

    void start_at(std::size_t position);
    void move_pivot(std::size_t frame_begin);
    const AggregateState& suffix_from(std::size_t position);
    void push_suffix(std::pmr::vector<AggregateState>& stack, RowRange rows);

    std::unique_ptr<Accumulator> accumulator_;
    bool can_combine_;
    const Interrupt& interrupt_;
    FreeListContext memory_;
    Reader entering_;
    Reader leaving_;

    /// The rows after the pivot.
    RowRange tail_rows_;
    AggregateState tail_;
    /// Stacks with the longest suffix on top: one for every `stride_` rows, and one for each row up
    /// to the first of those.
    std::pmr::vector<AggregateState> checkpoints_;
    std::pmr::vector<AggregateState> suffixes_;
    std::size_t stride_ = 1;
    AggregateState whole_;
};

}  // namespace sortie::engine
