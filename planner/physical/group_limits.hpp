#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// If the node is a DISTINCT ON, or a filter that keeps only the first ranks of a window, tells the
/// sort below it how few rows of each group matter. The node's inputs have been planned.
void limit_groups_below(PhysicalPlan& node, const Query& query, const Estimator& estimator);

}  // namespace sortie::engine
