#pragma once

#include "planner/physical/join_algorithms.hpp"

// Plans the joins that search a sorted right input (physical::SweepJoin).

namespace sortie::engine {

/// For a join whose keys have been taken from its condition. Nothing if no inequality there can bound a
/// search.
std::optional<PhysicalPlan> choose_sweep_join(Plan& plan, const InputChooser& choose_input, Query& query,
                                              Estimator& estimator);

/// Makes a hash join a merge join, if both its inputs come in the order of its keys and that is worth using.
void merge_if_ordered(PhysicalPlan& join, const Wish& wish);

}  // namespace sortie::engine
