#pragma once

#include "planner/binder/projection.hpp"
#include "planner/binder/query_block.hpp"

// Aggregates and window functions read plain columns. These have a Projection compute them.

namespace sortie::engine {

/// Makes a FILTER a column, and keeps arguments that might fail away from the rows it rejects.
void compute_filter(PendingCall& pending, const Plan& plan, Projection& projection, const Query& query);
/// Once that projection has been applied.
void compute_arguments(PendingCall& pending, Projection& projection);

void add_key_once(Ordering& order, SortKey key);

}  // namespace sortie::engine
