#pragma once

#include "planner/physical/physical_plan.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {

/// Gives a SortedAggregate the fewest sorts that serve its calls; those whose order the input already has
/// need none. Makes it a PlainAggregate if it can be one. `fixed` are the input's columns that have only one
/// value.
void plan_group_sorts(PhysicalPlan& plan, const ColumnSet& fixed, const Query& query);

}  // namespace sortie::engine
