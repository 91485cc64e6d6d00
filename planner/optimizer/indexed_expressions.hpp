#pragma once

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// An index on an expression is one on a computed column. This has the filter and the projection above a scan
/// read such a column in place of its expression, and test a partial index's column where the filter implies
/// its condition.
void use_indexed_expressions(Plan& plan, const Query& query);

}  // namespace sortie::engine
