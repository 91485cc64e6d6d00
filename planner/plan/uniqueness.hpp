#pragma once

#include "planner/plan/traversal.hpp"

namespace sortie::engine {

/// True only if no two of the plan's rows are equal in all these columns. NULLs equal nothing.
bool is_unique_on(const Plan& plan, const ColumnSet& columns);

}  // namespace sortie::engine
