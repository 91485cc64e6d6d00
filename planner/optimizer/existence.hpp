// A semi, anti or mark join asks only whether a row has a partner, so its right input can often be summed up
// first: to each key once, or, where it is also compared by one inequality, to each key's extreme values.
// Without that, every row that has no partner would be tried against all the rows of its key.
#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// Whether the join's test is at most its keys and one inequality.
bool can_sum_up_right(const Join& join, const ColumnSet& left, const ColumnSet& right);

/// Does so if it pays. The inputs have been estimated, and still are afterwards.
void sum_up_right(Plan& join, Query& query, Estimator& estimator);

}  // namespace sortie::engine
