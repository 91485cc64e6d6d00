#pragma once

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// ASOF JOIN, as the LATERAL subquery that means the same: of the right rows that meet the condition, the
/// first in the order of its one inequality.
void join_as_of(Plan& left, Plan right, Join join, std::size_t position, Query& query);

}  // namespace sortie::engine
