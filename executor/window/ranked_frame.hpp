#pragma once

#include "executor/aggregate/row_feed.hpp"
#include "executor/sort/sorter.hpp"
#include "executor/window/counted_set.hpp"
#include "executor/window/window_rows.hpp"

// The values of a moving frame, in their order.
//
// A search tree of them could not spill. Instead a *stretch* of rows, some frames long, is sorted once, which
// gives each row a *rank*. The frame is then only a set of ranks, a bit for each, and a row that enters or
// leaves flips its bit.
//
//   rows     40 10 [30 50 20] 60        sorted    10 20 30 40 50 60
//   ranks     3  0 [ 2  4  1]  5        frame      .  x  x  .  x  .      the median is the second x
//
// When the frame passes the stretch's end, the next stretch is sorted. All but the bits can spill.

namespace sortie::engine {

class RankedFrame {
public:
    class Observer {
    public:
        /// A new stretch has so many ranks, and the frame has none of them yet.
        virtual void reset(std::size_t /*ranks*/) {}
        /// The rank has entered the frame, or left it. A percentile is not told.
        virtual void change(std::size_t /*rank*/, bool /*has_entered*/) {}

    protected:
        ~Observer() = default;
    };

    /// Rows that the call ignores have no rank.
    RankedFrame(const WindowRows& rows, const AggregateCall& call, std::size_t share, Observer& observer);

    void move_to(const FramePieces& frame, RowRange partition);
    /// After the store has changed.
    void restart();

    const CountedSet& members() const { return members_; }
    /// The ranks that have the same value as this one. Only for a mode, or with DISTINCT.
    RowRange equals_of(std::size_t rank) const {
        return {firsts_.previous(rank), firsts_.next(rank + 1, sorted_.size())};
    }

    /// The stretch's rows, by rank.
    const RowStore& sorted() const { return sorted_; }
    /// Where the call's arguments are among their columns.
    std::span<const std::size_t> arguments() const { return arguments_; }

    void report(MemoryReport& report) const;

private:
    void sort_stretch(RowRange stretch);
    void sort_values();
    void store_ranks();
    template <bool Enter>
    void change(RowRange rows, RowStore::Cursor& ranks);
    template <bool Enter>
    void change_all_but(RowRange rows, RowRange others, RowStore::Cursor& ranks);

    const WindowRows& rows_;
    Observer& observer_;
    bool tells_equals_;
    bool observes_changes_;
    /// Of the window's store: the call's order, then its other arguments.
    std::vector<std::size_t> columns_;
    std::size_t key_count_;
    std::vector<std::size_t> arguments_;
    RowStore::Cursor cursor_;
    RowFeed feed_;

    /// Those columns and the row's place in the stretch, on their way to `by_value_`.
    Batch numbered_;
    Sorter by_value_;
    RowStore sorted_;
    /// A row's place and rank in one bigint, so that sorting these lists the ranks by place.
    Batch links_;
    Sorter by_place_;
    RowStore ranks_;
    std::size_t link_offset_;
    /// For the rows that leave each piece of the frame, then for those that enter.
    std::vector<RowStore::Cursor> rank_cursors_;

    RowRange stretch_;
    FramePieces frame_;
    CountedSet members_;
    /// The first rank of each value.
    CountedSet firsts_;
};

}  // namespace sortie::engine
