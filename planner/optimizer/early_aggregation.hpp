// Aggregates before a join, where that is cheaper.
//
// Summing sales by their products' category joins every sale. Summing them by product first leaves one row
// for each product to join, and the second sum is small. After Yan and Larson, "Eager Aggregation and Lazy
// Aggregation" (1995).
#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// For an Aggregate whose joins have been arranged and estimated.
void aggregate_early(Plan& plan, Query& query, Estimator& estimator);

}  // namespace sortie::engine
