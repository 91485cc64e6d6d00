#pragma once

// Runs the subqueries that the optimizer could not turn into joins.

#include "executor/runtime/runtime.hpp"

namespace sortie::engine {

/// Runs a Subquery expression for the current Runtime::outer_values.
Value evaluate_subquery(const Expression& expression, Runtime& runtime);

/// For one that reads no outer column: runs it the first time only.
const Value& settled_subquery(const Expression& expression, Runtime& runtime);

}  // namespace sortie::engine
