#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/plan/planning_meter.hpp"

namespace sortie::engine {

/// Moves each condition as near to the leaves as it can go, with those that follow from it.
void push_filters_down(Plan& plan, Query& query, Estimator& estimator, PlanningMeter& meter);

}  // namespace sortie::engine
