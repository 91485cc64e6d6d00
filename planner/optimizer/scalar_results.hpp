// A scalar subquery that has become a join must still answer as it would have: an error for more than one
// row, and 0 for the count of none.

#pragma once

#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

/// Aggregates `plan` to one row, and returns `value` over that row with a check that there was only one.
Expression pick_only_row(Expression value, Plan& plan, Query& query);

/// For a `value` over the Aggregate `plan`. Every other aggregate of no rows is NULL, which is what a left
/// join gives.
void count_missing_groups_as_zero(Expression& value, const Plan& plan, const Query& query);

}  // namespace sortie::engine
