// Hashes a join on one key OR another.
//
// Both sides are copied once for each branch of the OR, and a copy's key is that of its branch. A pair counts
// only under the first branch that it meets, so it comes out once.
#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// The keys of such an OR in the join's condition, if it has one and no plain key.
std::vector<JoinKey> either_keys_of(const Plan& join);

/// For an inner join that has them. Its inputs have been estimated, and still are afterwards.
void hash_either_key(Plan& join, Query& query, Estimator& estimator);

/// Copies of a row would spoil any other kind of join. So an inner join finds the partners of each distinct
/// left value, and the left rows are joined to those. The left input must be one that can be read again.
void find_partners_first(Plan& join, Query& query, Estimator& estimator);

}  // namespace sortie::engine
