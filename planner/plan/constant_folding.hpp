#pragma once

#include "planner/plan/plan.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Replaces calls on constants by their results, in this node and those below but not in subqueries.
/// A call that fails is left alone: it may stand where it is never reached.
void fold_constants(Plan& plan, const Interrupt& interrupt, const TimeZone& zone);
/// Without a zone, so is one that depends on it.
void fold_constants(Expression& expression, const Interrupt& interrupt, const TimeZone* zone = nullptr);

}  // namespace sortie::engine
