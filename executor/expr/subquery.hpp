#pragma once

// Runs the subqueries that the optimizer could not turn into joins.

#include "executor/expr/environment.hpp"

namespace sortie::engine {

/// Runs a Subquery expression for the current Environment::outer_values, and sets out[row].
void evaluate_subquery(const Expression& expression, Environment& environment, Vector& out, std::size_t row,
                       GenerationContext& arena);

/// The same for one that reads no outer column, which runs the first time only, unless the results of such
/// subqueries are too large to keep.
void settle_subquery(const Expression& expression, Environment& environment, Vector& out, std::size_t row,
                     GenerationContext& arena);

}  // namespace sortie::engine
