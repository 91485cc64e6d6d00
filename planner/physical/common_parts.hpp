#pragma once

#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// Wherever a Project would compute the same thing twice for every row, has a Project below compute it once.
void share_common_parts(PhysicalPlan& plan, Query& query);

}  // namespace sortie::engine
