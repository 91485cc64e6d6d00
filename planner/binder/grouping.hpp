#pragma once

#include "planner/binder/grouping_sets.hpp"
#include "planner/binder/query_block.hpp"
#include "types/interrupt.hpp"

// Builds the nodes that compute a query block's aggregate calls.

namespace sortie::engine {

struct GroupBy {
    /// All different.
    std::vector<Expression> keys;
    std::vector<KeySet> sets;
};

/// Puts an Aggregate on the plan. `above`, and the block's windows and set-returning calls, which were bound
/// to the plan's columns, are rewritten to read the Aggregate's. Throws 42803 if they read any other.
void add_aggregate(Plan& plan, QueryBlock& block, GroupBy group_by, std::vector<Expression*> above,
                   Query& query, const Interrupt& interrupt);

}  // namespace sortie::engine
