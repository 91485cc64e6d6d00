#pragma once

#include <functional>

#include "planner/estimate/estimator.hpp"
#include "planner/physical/physical_plan.hpp"
#include "planner/physical/wish.hpp"

namespace sortie::engine {

using InputChooser = std::function<PhysicalPlan(Plan&, const Wish&)>;

/// Makes the physical join that its method calls for.
PhysicalPlan choose_join(Plan& plan, const Wish& wish, const InputChooser& choose_input, Query& query,
                         Estimator& estimator);

}  // namespace sortie::engine
