#pragma once

#include "planner/binder/query_block.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Puts a Window on the plan for each distinct window of the block's.
void add_windows(Plan& plan, QueryBlock& block, Query& query, const Interrupt& interrupt);

}  // namespace sortie::engine
