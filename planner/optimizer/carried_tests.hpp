// Where `a.x = b.y`, a test of a.x against a constant holds of b.y too. That spares b's scan its rows, and
// may let it use an index.
#pragma once

#include "planner/plan/conditions.hpp"

namespace sortie::engine {

/// Adds the tests of single columns that all the plan's rows pass.
void find_known_tests(const Plan& plan, Conjuncts& tests);

/// The tests of `targets` that follow from the `known` conditions and the equalities among `joining`.
Conjuncts carry_tests(std::span<const Expression> known, std::span<const Expression> joining,
                      const ColumnSet& targets);

}  // namespace sortie::engine
