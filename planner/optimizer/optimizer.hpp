#pragma once

#include "planner/plan/plan.hpp"
#include "planner/plan/planning_meter.hpp"
#include "planner/plan/settings.hpp"

namespace sortie::engine {

/// Rewrites a bound query into one that the executor can run, with an estimate on every node.
/// The result does not depend on parameter values, so a prepared statement can keep it.
void optimize(Query& query, const QuerySettings& settings, PlanningMeter& meter);

}  // namespace sortie::engine
