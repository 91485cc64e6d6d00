// What a scan may be told about the values that the nodes above it will drop.
#pragma once

#include "planner/physical/physical_plan.hpp"
#include "planner/plan/conditions.hpp"

namespace sortie::engine {

/// The tests of single columns among the conjuncts of the filter above a scan.
std::vector<ScanBound> find_scan_bounds(const Scan& scan, std::span<const ColumnId> output,
                                        const Conjuncts& conjuncts);

struct ScannedColumn {
    const PhysicalPlan* scan;
    /// A position in the table.
    std::size_t field;
};

/// The scan of a table with groups from which a node's column comes, if dropping a row there only drops rows
/// of the node's that have its value.
std::optional<ScannedColumn> trace_to_scan(const PhysicalPlan& plan, ColumnId column);

}  // namespace sortie::engine
