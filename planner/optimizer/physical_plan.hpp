#pragma once

// Decides how each node is to run: heap or index, hash or sort, full sort, incremental or none.
//
// It is one walk of the tree. On the way down each node says what order it would like its input
// in. On the way up it sees what order it got, and sorts only for what is missing.

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// Also sets every node's estimate and order.
void choose_physical_plan(Plan& plan, Query& query, const QuerySettings& settings, Estimator& estimator);

}  // namespace sortie::engine
