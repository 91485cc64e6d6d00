#pragma once

#include "planner/plan/plan.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Replaces calls on constants by their results, in this node and those below but not in subqueries.
/// A call that fails is left alone: it may stand where it is never reached.
void fold_constants(Plan& plan, const Interrupt& interrupt);
void fold_constants(Expression& expression, const Interrupt& interrupt);

}  // namespace sortie::engine
