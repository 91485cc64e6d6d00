// The first rows of a sorted UNION ALL are among the first of each arm, which an index may have at hand.
#pragma once

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// Copies such an ORDER BY and LIMIT into the arms that read a table with an index.
void limit_union_arms(Plan& plan);

}  // namespace sortie::engine
