// Chooses between scanning a table, reading one of its indexes, and reading one for each branch of an OR.
#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/physical/physical_plan.hpp"
#include "planner/physical/wish.hpp"

namespace sortie::engine {

enum class IndexUse : std::uint8_t {
    kNever,
    kIfCheaper,
    /// Only by what another row supplies. The cost then follows the rows found, however wrong the estimates.
    kToLookUp,
};

inline IndexUse allowed_index_use(const QuerySettings& settings) {
    return settings.enable_indexscan ? IndexUse::kIfCheaper : IndexUse::kNever;
}

/// Whether one of the plan's scans is of a table that has an index.
bool reads_indexed_table(const Plan& plan);

/// A plan that only filters and projects one table, with its conditions in terms of the scan's columns.
struct TableRead {
    const Plan* scan;
    Conjuncts conjuncts;
    Wish wish;
};

/// Nothing unless the plan is one, and `more` conditions on its output can be moved to the scan.
std::optional<TableRead> as_table_read(const Plan& plan, Conjuncts more, Wish wish);

struct AccessCost {
    /// With the sort that would still be needed. Infinite if no index serves a lookup.
    double cost;
    bool is_in_order;
    /// No row that is read needs a further test.
    bool is_settled;
};

/// The scan has been estimated.
AccessCost cost_of_access(const TableRead& read, IndexUse use, const Estimator& estimator);

/// For a Scan, perhaps under a Filter, whose rows must also meet `conjuncts`. The result has a Filter for the
/// conditions that no index settles.
PhysicalPlan choose_access_path(Plan& scan, Conjuncts conjuncts, const Wish& wish, IndexUse use,
                                Estimator& estimator);

}  // namespace sortie::engine
