// An outer join whose NULL-padded rows are all filtered out need not make them.
#pragma once

#include "planner/plan/conditions.hpp"

namespace sortie::engine {

/// For the joins at the top of a plan whose rows must meet the conjuncts, now or in a later join.
void narrow_outer_joins(Plan& plan, std::span<const Expression> conjuncts);

}  // namespace sortie::engine
