#pragma once

#include "planner/plan/plan.hpp"

// An aggregate computed in two steps: over small groups, and then over their partial results.

namespace sortie::engine {

bool can_be_split(const AggregateCall& call);
/// The call of the second step.
AggregateCall combining_call(const AggregateCall& whole, ColumnId partial);
/// What the whole call would have given, from what that one does.
Expression result_of_split(const AggregateCall& whole, Expression combined);

}  // namespace sortie::engine
