#pragma once

// The one sorter, behind Sort, Incremental Sort, ordered aggregates, windows and index builds.
//
//   add() ... add()    finish()    next() ... next()    reset()    add() ...
//
// Each adding thread has a lane, with memory of its own. If no lane ran out, finish() sorts all their
// rows together, on all threads, and there is nothing to merge. Otherwise every lane has written
// sorted runs, and next() merges them, after as few extra passes as memory forces.
//
// With one lane the sort is stable. With more, it keeps ties in the order of their morsels unless it spills.

#include <deque>

#include "executor/sort/sort_lane.hpp"
#include "executor/sort/sorted_rows.hpp"
#include "memory/allowance.hpp"

namespace sortie::engine {

class Sorter {
public:
    Sorter(SortTask task, Context& parent, const Workspace& workspace);

    /// Different lanes may be filled at the same time.
    void add(Batch& batch, Selection rows, std::size_t lane = 0, std::size_t morsel = 0) {
        if (lanes_.size() > 1) note_morsel(lane, morsel);
        lanes_[lane].add(batch, rows);
    }

    void finish();
    /// In place of finish(), when only the rows at these positions (ascending) will be looked at.
    /// No key is NULL.
    void finish_for(std::span<const std::size_t> ranks);

    /// The next sorted rows, valid until the next call; null at the end. A bounded sort may go on
    /// past its bound, with rows that are in order but need not be the next.
    Batch* next();
    /// In place of next(): all the rows, or the next round of a merge. Valid until the next call.
    /// The first `unwanted` may be in no order.
    SortedRows next_rows(std::size_t unwanted = 0);
    /// Drops so many of the rows that next() would give. It has them.
    void skip(std::size_t rows);

    bool is_merging() const { return merger_.has_value(); }
    std::size_t size() const { return rows_total_; }
    const RowPacker& packer() const { return packer_; }

    /// Makes ready for other rows. Cheap: the first block stays.
    void reset(std::optional<std::size_t> bound = {});
    void report(MemoryReport& report) const;

private:
    /// Some rows of one lane that came from one morsel.
    struct Stretch {
        std::size_t morsel;
        std::size_t begin;
    };

    void note_morsel(std::size_t lane, std::size_t morsel);
    bool has_spilled();
    std::span<RowPointer> collect_rows();
    void finish_rows();
    void finish_keys(std::optional<std::span<const std::size_t>> ranks = {});
    void start_merge();

    SortTask task_;
    Crew crew_;
    SpillSpace& spill_;
    Context context_;
    RowPacker packer_;
    RowOrder order_;
    std::deque<SortLane> lanes_;
    /// For each lane, if there are several.
    std::vector<Array<Stretch>> stretches_;

    Array<RowPointer> all_rows_;
    Array<Word> sorted_words_;
    SortedRows unread_;

    Allowance merge_allowance_;
    std::vector<Run> runs_;
    std::optional<RunMerger> merger_;
    Batch output_;

    std::size_t rows_total_ = 0;
    std::size_t sorts_ = 0;
    std::size_t merge_passes_ = 0;
};

}  // namespace sortie::engine
