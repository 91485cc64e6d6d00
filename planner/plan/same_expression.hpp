#pragma once

#include "planner/plan/expression.hpp"

namespace sortie::engine {

/// Whether they compute the same thing in the same way. Both belong to one query block, so two
/// subqueries do if their text is the same.
bool same_expression(const Expression& a, const Expression& b);

}  // namespace sortie::engine
