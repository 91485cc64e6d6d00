#pragma once

// Turns subqueries into joins, so that they run once and not once for each row.
//
//   WHERE EXISTS, WHERE IN     a semi join; an anti join for NOT EXISTS
//   EXISTS and IN elsewhere    a mark join, which adds the answer as a column
//   a scalar subquery          a left join to the subquery, grouped by what it is correlated on
//
// A subquery that fits none of these is left for the executor to run for each row.

#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

/// Rewrites this node and those below it. `rewrite` is applied to each subquery that becomes a join.
void turn_subqueries_into_joins(Plan& plan, Query& query, const std::function<void(Plan&)>& rewrite);

}  // namespace sortie::engine
