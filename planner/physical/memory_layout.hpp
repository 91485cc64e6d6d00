// Fits the nodes that hold rows to their shares.
#pragma once

#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// Once the shares are known: decides which nodes partition their rows.
void choose_partitioning(PhysicalPlan& plan, const QuerySettings& settings);

/// Once the workers are known too: sizes the blocks of every sort.
void size_blocks(PhysicalPlan& plan, const PhysicalQuery& query, const QuerySettings& settings);

}  // namespace sortie::engine
