#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/plan/planning_meter.hpp"

namespace sortie::engine {

/// Moves each condition as near to the leaves as it can go, and puts inner joins in a good order.
void push_filters_down(Plan& plan, Query& query, Estimator& estimator, PlanningMeter& meter);

}  // namespace sortie::engine
