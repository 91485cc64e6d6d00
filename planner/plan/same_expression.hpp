#pragma once

#include "planner/plan/expression.hpp"

namespace sortie::engine {

/// Whether they compute the same thing in the same way. Both belong to one query block, so two
/// subqueries do if their text is the same.
bool same_expression(const Expression& a, const Expression& b);

/// Wherever the expression has that part. Does not look into subqueries' plans.
void replace_part(Expression& expression, const Expression& part, const Expression& replacement);

}  // namespace sortie::engine
