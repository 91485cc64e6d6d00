#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/physical/wish.hpp"

namespace sortie::engine {

/// Gives every tree of joins in the plan its cheapest order and methods, and estimates the plan. Returns the
/// cost of delivering what is wished. Nodes may be left with columns that nothing reads.
double arrange_joins(Plan& plan, const Wish& wish, Query& query, const QuerySettings& settings,
                     Estimator& estimator);

}  // namespace sortie::engine
