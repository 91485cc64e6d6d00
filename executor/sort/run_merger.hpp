#pragma once

// Merges sorted runs, a round of thousands of rows at a time.
//
// The textbook merge keeps a tree of losers and pays log(runs) unpredictable comparisons for every
// row, each of which starts again at the keys' first byte. Here each run shows a window of its next
// rows. The smallest of the windows' last rows is the *bound*: nothing still on disk comes before it.
// So all rows up to the bound can be taken at once, and put in order by the same narrowed-key sort
// that made the runs, on data that fits in cache.
//
//   run 1  | 1  4  7 | 9 ...       the bound is 6:
//   run 2  | 2  3  6 | 8 ...       take 1 4, 2 3 6 and 5,
//   run 3  | 5  9 12 | ...         and sort those
//
// Rows equal to the bound are taken only from its own run and earlier ones, so the merge is stable.
//
// A run's window and buffers are in proportion to its length. A long run, such as an earlier merge leaves,
// has its keys close together: with a window like the others' it would set every bound, and rounds would be
// tiny.
//
// With more threads the windows are wider. Each thread refills some of them, and then sorts some slices of
// the round, which are cut in the same way at rows before the bound.

#include <deque>

#include "executor/sort/key_sort.hpp"
#include "executor/spill/spill_stream.hpp"

namespace sortie::engine {

struct Run {
    SpilledRows rows;
    /// How many merges its rows have been through.
    std::size_t merges = 0;
};

class RunMerger {
public:
    /// How many of the last runs `memory` can merge at once; at least 2, if there are two.
    static std::size_t fan_in(std::span<const Run> runs, std::size_t memory);
    /// The most memory that merging them all has a use for.
    static std::size_t useful_memory(std::span<const Run> runs, std::size_t threads);

    /// The runs must outlive the merger.
    RunMerger(std::span<const Run> runs, const RowLayout& layout, const RowOrder& order, SpillSpace& spill,
              Context& context, std::size_t memory, const Crew& crew);

    /// The next rows in order, valid until the next call; none at the end. If they are all among the
    /// next `unwanted`, which will only be counted, they are not sorted.
    std::span<const RowPointer> next_round(std::size_t unwanted = 0);

private:
    /// A row among those shown.
    struct Place {
        std::size_t run;
        std::size_t position;
    };

    RowPointer row_at(Place place) const { return shown_[place.run][place.position]; }
    /// How many of the run's rows come before that row in the merge.
    std::size_t rows_before(Place place, std::size_t run) const;
    void sort_slice(std::optional<Place> from, std::optional<Place> to);

    const RowOrder& order_;
    Crew crew_;
    Context& context_;
    Array<std::byte> buffers_;
    Array<RowPointer> pointers_;
    /// One for each thread, which reads the runs that go through it.
    std::deque<IoQueue> queues_;
    std::deque<SpillReader> readers_;
    std::vector<std::span<const RowPointer>> shown_;
    Array<RowPointer> round_;
};

}  // namespace sortie::engine
