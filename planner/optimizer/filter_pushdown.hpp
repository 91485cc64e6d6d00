#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// Moves each condition as near to the leaves as it can go, and puts inner joins in a good order.
void push_filters_down(Plan& plan, Query& query, Estimator& estimator);

}  // namespace sortie::engine
