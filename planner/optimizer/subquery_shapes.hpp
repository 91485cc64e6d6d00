// What the shape of a subquery's plan says about how it can be joined.
#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// Drops what cannot change whether a plan has rows.
void strip_for_exists(Plan& plan);
/// For a correlated EXISTS over a UNION: an OR of one for each arm, which can each stop at the first row.
std::optional<Expression> exists_in_any_arm(const Expression& test);
bool has_at_most_one_row(const Plan& plan);
/// Whether its joins give far more rows than its tables have, as when only the outer row tied those together.
bool multiplies_rows(Plan& plan, Estimator& estimator);

}  // namespace sortie::engine
