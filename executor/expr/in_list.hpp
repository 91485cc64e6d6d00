#pragma once

#include "planner/plan/expression.hpp"

namespace sortie::engine {

/// Sets found[row] to whether the operand is among the list's values. A NULL is not.
void find_in_list(const Vector& operand, const InList& list, Selection rows, std::int64_t* found);

}  // namespace sortie::engine
