// What a scan may be told about the values that the nodes above it will drop.
#pragma once

#include "planner/physical/physical_plan.hpp"
#include "planner/plan/conditions.hpp"

namespace sortie::engine {

/// The tests of single columns among the conjuncts of the filter above a scan.
std::vector<ScanBound> find_scan_bounds(std::span<const std::size_t> fields, std::span<const ColumnId> output,
                                        const Conjuncts& conjuncts);

struct ScannedColumn {
    const PhysicalPlan* source;
    /// Among its output.
    std::size_t position;
    /// It is a scan of a table that has column groups.
    bool has_groups = false;
    /// Its rows are not only projected on their way.
    bool has_work_above = false;
    /// They are grouped by the column, so dropping some rows that have a value means dropping all that do.
    bool is_grouped_above = false;
};

/// The sources at which dropping the rows that have some value only drops rows of the node's that have that
/// value in this column.
std::vector<ScannedColumn> trace_to_sources(const PhysicalPlan& plan, ColumnId column, bool may_pass_groups);

}  // namespace sortie::engine
