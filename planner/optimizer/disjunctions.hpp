// An OR hides its parts from the planner: a join key that every branch repeats, and a test of one table
// that every branch has some form of.
#pragma once

#include "planner/plan/conditions.hpp"

namespace sortie::engine {

/// Splits a condition into conjuncts. `(A AND B) OR (A AND C)` becomes A, and `B OR C`.
void factor_conjuncts(Expression condition, Conjuncts& parts);

/// For each OR among the conjuncts, what it implies of `own` alone, among all the `joined` columns.
Conjuncts implied_filters(Conjuncts& conjuncts, const ColumnSet& own, const ColumnSet& joined);

}  // namespace sortie::engine
