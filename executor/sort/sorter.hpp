#pragma once

// The one sorter, behind Sort, Incremental Sort, ordered aggregates, windows and index builds.
//
//   add() ... add()    finish()    next() ... next()    reset()    add() ...
//
// Each adding thread has a lane, with memory of its own. If no lane ran out, finish() sorts all their
// rows together, on all threads, and there is nothing to merge. Otherwise every lane has written
// sorted runs, and next() merges them, after as few extra passes as memory forces.
//
// With one lane the sort is stable.

#include <deque>

#include "executor/sort/sort_lane.hpp"
#include "memory/allowance.hpp"

namespace sortie::engine {

class Sorter {
public:
    Sorter(SortTask task, Context& parent, Runtime& runtime);

    /// Different lanes may be filled at the same time.
    void add(Batch& batch, Selection rows, std::size_t lane = 0) { lanes_[lane].add(batch, rows); }

    void finish();
    /// In place of finish(), when only the rows at these positions (ascending) will be looked at.
    /// There is one lane, and no key is NULL.
    void finish_for(std::span<const std::size_t> ranks);

    /// The next sorted rows, valid until the next call; null at the end. A bounded sort may go on
    /// past its bound, with rows that are in order but need not be the next.
    Batch* next();
    /// How much of the output has been read, from 0 to 1.
    double progress() const;

    /// Makes ready for other rows. Cheap: the first block stays.
    void reset(std::optional<std::size_t> bound = {});
    void report(MemoryReport& report) const;

private:
    bool has_spilled();
    void finish_rows();
    void finish_keys();
    void start_merge();

    SortTask task_;
    Crew crew_;
    Context context_;
    RowPacker packer_;
    RowOrder order_;
    std::deque<SortLane> lanes_;

    Array<RowPointer> all_rows_;
    Array<Word> sorted_words_;
    SortedKeys unread_keys_;
    std::span<const RowPointer> unread_rows_;
    /// Their average size, if they lie all over more memory than the cache holds.
    std::size_t scattered_row_bytes_ = 0;
    Allowance merge_allowance_;
    std::vector<Run> runs_;
    std::optional<RunMerger> merger_;
    Batch output_;

    std::size_t rows_total_ = 0;
    std::size_t rows_read_ = 0;
    std::size_t sorts_ = 0;
    std::size_t merge_passes_ = 0;
};

}  // namespace sortie::engine
