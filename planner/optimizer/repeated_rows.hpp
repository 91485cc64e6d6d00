// Under DISTINCT, EXISTS or `max`, it does not matter how often a row comes. A join that adds no column of
// one side then need find only one partner there, where it might have found thousands.
#pragma once

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// For a plan whose joins have been arranged, and whose columns pruned.
void avoid_repeated_rows(Plan& plan);

}  // namespace sortie::engine
