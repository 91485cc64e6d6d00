#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// Joins the relations, which have estimates, with each conjunct at the first join that can test it.
///
/// The order is greedy: start with the smallest relation, and keep adding the one that gives the
/// fewest rows, among those that some conjunct connects. That takes quadratic time where the best
/// order takes exponential.
Plan order_joins(std::vector<Plan> relations, Conjuncts conjuncts, Estimator& estimator);

}  // namespace sortie::engine
