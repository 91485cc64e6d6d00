#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/physical/ordering_rules.hpp"

namespace sortie::engine {

/// Estimates a logical node whose inputs have been chosen, and moves it into a physical one above them.
template <class Logical, class Physical = Logical>
PhysicalPlan carry_over(Plan& plan, std::vector<PhysicalPlan> inputs, Estimator& estimator) {
    estimator.estimate_node(plan);
    Physical node{};
    static_cast<Logical&>(node) = std::move(*plan.as<Logical>());
    PhysicalPlan chosen{std::move(node), std::move(inputs), plan.output, plan.estimate};
    chosen.order = delivered_order(chosen);
    return chosen;
}

}  // namespace sortie::engine
