// Finds which of a scan's conditions an index can answer.
#pragma once

#include "planner/physical/physical_plan.hpp"
#include "planner/plan/conditions.hpp"

namespace sortie::engine {

struct IndexMatch {
    IndexAccess access;
    /// The positions of the conjuncts that every row from the index meets.
    std::vector<std::size_t> settled;
    /// What is known to hold of those rows, for estimating how many there are.
    Conjuncts used;
    /// The column of the first key that varies, if it is never NULL in those rows.
    std::optional<ColumnId> not_null;
};

/// Takes values for as many of the index's leading keys as have some, then bounds on the next.
IndexMatch match_index(const Plan& scan, const Index& index, const Conjuncts& conjuncts);

}  // namespace sortie::engine
