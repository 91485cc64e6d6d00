// Decides how each node is to run: heap or index, hash or sort, full sort, incremental or none.
//
// It is one walk of the tree. On the way down each node says what order it would like its input
// in. On the way up it sees what order it got, and sorts only for what is missing.
#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// Sets each node's estimate and order. Of the logical plan, only its estimate and output are of use
/// afterwards.
PhysicalPlan choose_algorithms(Plan& plan, std::size_t workspace, Query& query, const QuerySettings& settings,
                               Estimator& estimator);

}  // namespace sortie::engine
