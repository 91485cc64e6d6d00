#pragma once

#include <functional>

#include "planner/estimate/estimator.hpp"
#include "planner/physical/physical_plan.hpp"
#include "planner/physical/wish.hpp"

namespace sortie::engine {

using InputChooser = std::function<PhysicalPlan(Plan&, const Wish&)>;

/// The step of a recursive query, which runs many times.
struct RecursiveStep {
    ColumnId id;
    /// A table of no more is worth keeping between iterations, whatever is looked up in it.
    double bytes_to_keep;
};

/// Makes the physical join that its method calls for. `step` is the innermost that it is part of.
PhysicalPlan choose_join(Plan& plan, const Wish& wish, std::optional<RecursiveStep> step,
                         const InputChooser& choose_input, Query& query, Estimator& estimator);

}  // namespace sortie::engine
