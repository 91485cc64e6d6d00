// Turns estimates into the block sizes of a sort's memory context.
//
// A context that doubles from 8 kB takes ten blocks to hold 4 MB, and leaves up to half of the last
// unused. One that always takes 8 MB wastes nearly all of it on ten rows. Knowing the input's size
// gives one block that fits. The sizes are only advice: a sorter decides when to spill from the rows
// it holds, so a wrong estimate costs a few blocks and never a spill.
#pragma once

#include "memory/block_sizes.hpp"
#include "planner/plan/plan.hpp"
#include "planner/plan/settings.hpp"

namespace sortie::engine {

/// What a sort holds for each row beside the row itself: a pointer, and two words of scratch.
inline constexpr std::size_t kArrayBytesPerSortedRow = 24;
/// The most rows that a top-N sort is for. Beyond this, pruning costs more than sorting everything.
inline constexpr std::size_t kLargestSortBound = 1 << 20;

/// What one worker is expected to sort at a time.
struct SortEstimate {
    double rows = 0;
    double width = 0;
    /// For a top-N sort, the N.
    std::optional<std::size_t> bound;
    bool is_key_only = false;
};

struct SortMemoryPlan {
    BlockSizes blocks;
    /// How many rows to presize the array of row pointers or keys for.
    std::size_t rows = 0;
};

/// For a worker that may hold `share` bytes.
SortMemoryPlan plan_sort_memory(SortEstimate estimate, std::size_t share, const QuerySettings& settings);

/// Whether these are one column of numbers, which a sort holds as words, with no rows.
inline bool is_key_only(std::span<const Type> columns, std::size_t keys) {
    return columns.size() == 1 && keys == 1 &&
           (columns[0].form() == Form::kInt || columns[0].form() == Form::kFloat);
}

/// How many rows a top-N sort collects before it drops the losers, so that each pruning is worth its cost.
std::size_t rows_before_pruning(std::size_t survivors);

/// How many rows of small groups an incremental sort collects, to sort them together.
std::size_t fewest_rows_to_sort(std::size_t share, double width);

/// The estimated size of these columns as a packed row.
double row_width(const ColumnList& all, std::span<const ColumnId> columns);

}  // namespace sortie::engine
