#pragma once

#include "planner/physical/physical_plan.hpp"
#include "planner/physical/pipelines.hpp"
#include "planner/plan/planning_meter.hpp"

namespace sortie::engine {

/// Rewrites a bound query, and plans how to run it in `workspace` bytes.
/// The result does not depend on parameter values, so a prepared statement can keep it.
PhysicalQuery optimize(Query query, Destination destination, std::size_t workspace,
                       const QuerySettings& settings, PlanningMeter& meter);

}  // namespace sortie::engine
