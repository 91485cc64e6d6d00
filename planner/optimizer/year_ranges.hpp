// `extract(year FROM day) = 2024` says that the day lies in a range, which an index or a column group's
// bounds can use, and which is quicker to test.
#pragma once

#include "planner/plan/conditions.hpp"

namespace sortie::engine {

void turn_years_into_ranges(Conjuncts& conjuncts);

}  // namespace sortie::engine
