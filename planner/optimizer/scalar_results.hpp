// A scalar subquery that has become a join must still answer as it would have: an error for more than one
// row, and 0 for the count of none.

#pragma once

#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

/// Aggregates `plan` to one row, and returns `value` over that row with a check that there was only one.
Expression pick_only_row(Expression value, Plan& plan, Query& query);

/// For an Aggregate that will be the right side of a left join: how to read those of its results that are not
/// NULL for no rows. It may get one more call.
Substitutions results_of_missing_groups(Plan& plan, Query& query);

}  // namespace sortie::engine
