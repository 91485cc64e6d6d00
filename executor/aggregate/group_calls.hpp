// The aggregate calls of one node, working on one group at a time.
//
// A call with no order of its own, or with the one its rows come in, adds them up as they pass. The
// others' rows go into a sorter, shared where their orders allow, and are added when the group ends.
// A sorter spills like any other, so a group may be of any size.
//
// Several workers may add to the one group of a plain aggregate. Each then has states and lanes of its own.
#pragma once

#include <deque>

#include "executor/aggregate/percentile.hpp"
#include "executor/aggregate/row_feed.hpp"
#include "executor/expr/environment.hpp"
#include "executor/sort/sorter.hpp"
#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

class GroupCalls {
public:
    GroupCalls(const PhysicalPlan& plan, std::size_t share, std::size_t workers, Environment& environment,
               const Workspace& workspace);

    /// Moves to the next batch of input.
    void start(Batch& batch, std::size_t worker = 0, std::size_t morsel = 0);
    /// Adds its rows from `begin` to `end` to the group. `is_whole` says that they are the whole group.
    void add(std::size_t begin, std::size_t end, bool is_whole, std::size_t worker = 0);
    /// Ends the group. `output` has its grouping columns at `row` already, and gets the results.
    void finish(Batch& output, std::size_t row, GenerationContext& arena);

    void report(MemoryReport& report) const;

private:
    struct RunningCall {
        std::unique_ptr<Accumulator> accumulator;
        std::optional<Percentile> percentile;
        std::optional<Value> constant_fraction;
        /// Over the output of its sorter, if it has one.
        std::optional<RowFeed> sorted;
    };

    struct PartialCall {
        AggregateState state;
        RowFeed input;
    };

    struct PartialSort {
        RowFeed input;
        std::size_t rows = 0;
    };

    /// One worker's. The first also takes the sorted rows, and the others' states.
    struct alignas(64) Part {
        explicit Part(Context& context) : states(&context, kStateBlocks) {}

        FreeListContext states;
        /// None for a percentile.
        std::vector<std::optional<PartialCall>> calls;
        std::vector<PartialSort> sorts;
        Batch* batch = nullptr;
        std::size_t morsel = 0;
    };

    void add_sorter(const GroupSort& sort, std::size_t share, std::size_t workers,
                    const Workspace& workspace);
    void add_part();
    void drain(std::size_t sort, std::size_t rows, Batch& output, std::size_t row);
    Value fraction_of(std::size_t call, Batch& output, std::size_t row);

    const physical::GroupAggregate& aggregate_;
    std::span<const ColumnId> input_;
    Environment& environment_;
    Context sorts_context_;
    std::vector<RunningCall> calls_;
    std::deque<Sorter> sorters_;
    std::deque<Part> parts_;
    std::vector<std::size_t> ranks_;
};

}  // namespace sortie::engine
