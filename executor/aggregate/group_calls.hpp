#pragma once

// The aggregate calls of one node, working on one group at a time.
//
// A call with no order of its own, or with the one its rows come in, adds them up as they pass. The
// others' rows go into a sorter, shared where their orders allow, and are added when the group ends.
// A sorter spills like any other, so a group may be of any size.

#include <deque>

#include "executor/aggregate/group_sorts.hpp"
#include "executor/aggregate/percentile.hpp"
#include "executor/aggregate/row_feed.hpp"
#include "executor/sort/sorter.hpp"

namespace sortie::engine {

class GroupCalls {
public:
    GroupCalls(const Plan& plan, std::size_t share, Runtime& runtime);

    /// Moves to the next batch of input.
    void start(Batch& batch);
    /// Adds its rows from `begin` to `end` to the group. `is_whole` says that they are the whole group.
    void add(std::size_t begin, std::size_t end, bool is_whole);
    /// Ends the group. `output` has its grouping columns at `row` already, and gets the results.
    void finish(Batch& output, std::size_t row, GenerationContext& arena);
    void report(MemoryReport& report) const;

private:
    struct RunningCall {
        std::unique_ptr<Accumulator> accumulator;
        std::optional<AggregateState> state;
        std::optional<Percentile> percentile;
        std::optional<Value> constant_fraction;
        /// Over the node's input, and over the sorter's output if it has one.
        std::optional<RowFeed> input;
        std::optional<RowFeed> sorted;
    };
    struct RunningSort {
        RunningSort(GroupSort planned, FeedRule rule, SortTask task, Context& context, Runtime& runtime)
            : plan(std::move(planned)),
              input(std::move(rule), runtime.context),
              sorter(std::move(task), context, runtime) {}

        GroupSort plan;
        RowFeed input;
        Sorter sorter;
        std::size_t rows = 0;
    };

    void add_sort(const GroupSort& sort, std::size_t share);
    void drain(RunningSort& sort, Batch& output, std::size_t row);
    Value fraction_of(std::size_t call, Batch& output, std::size_t row);

    const Plan& plan_;
    const Aggregate& aggregate_;
    Runtime& runtime_;
    Context sorts_context_;
    FreeListContext states_;
    std::deque<RunningCall> calls_;
    std::deque<RunningSort> sorts_;
    Batch* batch_ = nullptr;
    std::vector<std::size_t> ranks_;
};

}  // namespace sortie::engine
