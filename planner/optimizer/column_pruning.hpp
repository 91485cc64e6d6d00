#pragma once

#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

/// Stops computing and carrying columns that nothing reads. The plan's own output stays as it is.
void prune_columns(Plan& plan, const Query& query);

}  // namespace sortie::engine
