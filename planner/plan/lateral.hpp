#pragma once

#include "planner/plan/plan.hpp"

// Joins whose right side reads the left row.

namespace sortie::engine {

/// Makes `rows` the left side of an inner or left join. `right` may read their columns.
void join_laterally(Plan& rows, Plan right, Join join, Query& query);

/// A Lateral node that is left to run its subquery, whatever that is.
void run_for_each_row(Plan& rows, Plan right, JoinKind kind, Query& query);

/// Puts `rows` in place of what is below the first `depth` nodes, each a Project, ProjectSet or Filter. Those
/// then pass on their columns too.
Plan restack(Plan top, std::size_t depth, Plan rows, const Query& query);

}  // namespace sortie::engine
