#pragma once

// Turns estimates into the block sizes of a sort's memory context.
//
// A context that doubles from 8 kB takes ten blocks to hold 4 MB, and leaves up to half of the last
// unused. One that always takes 8 MB wastes nearly all of it on ten rows. Knowing the input's size
// gives one block that fits. The sizes are only advice: a sorter decides when to spill from the rows
// it holds, so a wrong estimate costs a few blocks and never a spill.

#include "memory/block_sizes.hpp"
#include "planner/plan/plan.hpp"
#include "planner/plan/settings.hpp"

namespace sortie::engine {

/// What a sort holds for each row beside the row itself: a pointer, and two words of scratch.
inline constexpr std::size_t kArrayBytesPerSortedRow = 24;

struct SortMemoryPlan {
    BlockSizes blocks;
    /// How many rows to presize the array of row pointers or keys for.
    std::size_t rows = 0;
};

/// For one sort of `rows` rows of `width` bytes, which may hold `share` bytes.
SortMemoryPlan plan_sort_memory(double rows, double width, std::size_t share, BlockSizing sizing);

/// How many rows a Sort or an ordered Aggregate is expected to sort at a time: its whole input, or
/// one group of it.
double rows_per_sort(const Plan& node);

/// The estimated size of these columns as a packed row.
double row_width(const Query& query, std::span<const ColumnId> columns);

}  // namespace sortie::engine
