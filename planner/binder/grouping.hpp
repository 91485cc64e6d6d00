#pragma once

// Builds the nodes that compute a query block's aggregate and window calls.

#include <span>
#include <vector>

#include "planner/binder/query_block.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Puts an Aggregate on the plan. `above` and the block's windows, which were bound to the plan's
/// columns, are rewritten to read the Aggregate's. Throws 42803 if they read any other.
void add_aggregate(Plan& plan, QueryBlock& block, std::vector<Expression> keys,
                   std::span<Expression* const> above, Query& query, const Interrupt& interrupt);

/// Puts a Window on the plan for each distinct window.
void add_windows(Plan& plan, QueryBlock& block, Query& query, const Interrupt& interrupt);

}  // namespace sortie::engine
