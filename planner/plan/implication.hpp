#pragma once

#include "planner/plan/expression.hpp"

namespace sortie::engine {

/// True only if `condition` holds wherever all of `known` do. It sees repeats, tests of one value against
/// constants, and what a NULL would fail.
bool is_implied(const Expression& condition, std::span<const Expression> known);

}  // namespace sortie::engine
