// `min(x)` and `max(x)` of one table need only the first row in the order of x, which an index may have at
// hand.
#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// Where it costs less, gives such an aggregate only those first rows to read.
void read_extremes_by_index(Plan& plan, Query& query, Estimator& estimator);

}  // namespace sortie::engine
