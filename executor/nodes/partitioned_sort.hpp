#pragma once

// A sort for a reader that needs each group's rows together and in order, but does not care in which
// order the groups come: an ordered aggregate, or a window with PARTITION BY.
//
//   scan -> scatter -+-> partition 7 -> sort -> aggregate -+
//                    |                                     +-> gather
//   scan -> scatter -+-> partition 8 -> sort -> aggregate -+
//
// Rows are first dealt into partitions by the hash of their group. A partition is small enough to
// sort in cache, needs no merge if it was spilled, and shares no group with another, so each thread
// can run the operators above the sort too.

#include <deque>

#include "executor/sort/scatter.hpp"
#include "executor/sort/sort_lane.hpp"
#include "memory/allowance.hpp"

namespace sortie::engine {

/// What the threads of one such sort have in common.
class PartitionedSort : public std::enable_shared_from_this<PartitionedSort> {
public:
    /// One input for each of the task's lanes.
    PartitionedSort(const Plan& plan, SortTask task, std::vector<OperatorPtr> inputs, Runtime& runtime);

    /// Reads all the input, unless that has been done. Must come before two readers run at once.
    void scatter();
    /// An operator that takes partitions one after another, and gives their rows sorted.
    OperatorPtr make_reader();

private:
    class Reader;

    bool can_sort_in_place();
    void report(MemoryReport& report) const;

    const Plan& plan_;
    Runtime& runtime_;
    SortTask task_;
    std::vector<OperatorPtr> inputs_;
    Context context_;
    RowPacker packer_;
    RowOrder order_;
    std::size_t partitions_;
    std::deque<Scatter> scatters_;
    Allowance arrays_allowance_;
    bool is_in_memory_ = false;
    std::atomic<std::size_t> next_partition_ = 0;
    std::size_t readers_ = 0;
};

}  // namespace sortie::engine
