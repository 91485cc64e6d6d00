#pragma once

#include <functional>

#include "planner/estimate/estimator.hpp"
#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// Chooses between looking up each left row in an index and hashing an input, and which input that is.
PhysicalPlan choose_join(Plan& plan, const std::function<PhysicalPlan(Plan&)>& choose_input, Query& query,
                         const QuerySettings& settings, Estimator& estimator);

}  // namespace sortie::engine
