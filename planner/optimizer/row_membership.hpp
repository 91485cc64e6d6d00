// Hashes `(a, b) IN (SELECT x, y ...)` where its NULL matters, as under NOT.
//
// The answer is NULL if no row is equal, but one agrees in all the places where neither has a NULL. So each
// side is copied once for each pattern of NULLs that the other side has, with those places made NULL too.
// Two rows, each under the other's pattern, are then plainly not distinct. Usually there is one pattern: no
// NULLs.
#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// Joins `members` to `rows`, and returns the answer for each row. The `fields` are the places that are
/// compared. Only members that match a row in all of `keys` count for it.
Expression join_row_membership(Plan& rows, Plan members, std::vector<JoinKey> fields,
                               const std::vector<JoinKey>& keys, Query& query, Estimator& estimator);

}  // namespace sortie::engine
