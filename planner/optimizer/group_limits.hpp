#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// If the node is a DISTINCT ON, or a filter that keeps only the first ranks of a window, tells the
/// sort below it how few rows of each group matter. The node's inputs have been planned.
void limit_groups_below(Plan& node, const Query& query, const Estimator& estimator);

}  // namespace sortie::engine
