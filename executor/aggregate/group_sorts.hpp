#pragma once

#include "executor/sort/sort_lane.hpp"

namespace sortie::engine {

/// One sort that an Ordered Aggregate does for each group, and the calls that read its result.
struct GroupSort {
    Ordering order;
    std::optional<ColumnId> filter;
    /// A percentile must know how many values it has, so their NULLs are dropped before the sort.
    std::optional<ColumnId> required;
    std::vector<ColumnId> columns;
    std::vector<std::size_t> calls;
};

/// The fewest sorts that serve the calls. Calls whose order the input already has need none.
std::vector<GroupSort> plan_group_sorts(const Plan& plan, const Query& query);

SortTask group_sort_task(const Plan& plan, const GroupSort& sort, std::size_t share, const Runtime& runtime);

}  // namespace sortie::engine
