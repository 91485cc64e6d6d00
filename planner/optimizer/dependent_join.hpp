// Makes a subquery, which would run for each outer row, run once for all the distinct outer values together.
//
// The values are joined in at its lowest node that reads them. Each node above then treats each value's rows
// apart: an aggregate also groups by it, a window partitions by it, and a LIMIT counts rows within it. After
// Neumann and Kemper, "Unnesting Arbitrary Queries" (2015).
#pragma once

#include "planner/optimizer/domain.hpp"

namespace sortie::engine {

bool can_run_for_all(const Plan& subquery, const ColumnSet& outer);

/// Afterwards the subquery reads none of the domain's columns from outside. Returns the columns, added to its
/// output, that say which value each row belongs to.
std::vector<ColumnId> run_for_all(Plan& subquery, const Domain& domain, Query& query);

}  // namespace sortie::engine
