#pragma once

// Takes the conditions that tie a subquery to its outer row out of the subquery, so that it can be
// run once, for all outer rows, and joined on those conditions.

#include "planner/optimizer/row_errors.hpp"

namespace sortie::engine {

struct LiftedConditions {
    /// Each equates an expression over the outer row with a column of the subquery.
    std::vector<JoinKey> keys;
    /// The rest, which read columns of both.
    Conjuncts others;
    /// Of the rows that meet those conditions.
    RowErrors errors;

    std::vector<ColumnId> key_columns() const;
    /// All of them, as one join condition.
    std::optional<Expression> condition() const;
};

/// Removes from `plan` every use of the `outer` columns, and adds to its output what the lifted
/// conditions read. If that cannot be done, returns nothing and leaves `plan` unfit for use.
std::optional<LiftedConditions> lift_correlation(Plan& plan, const ColumnSet& outer, Query& query);

/// Makes an Aggregate also group by the keys, so that it has a row for each outer row's rows.
void group_by_keys(Plan& aggregate, const LiftedConditions& lifted);

}  // namespace sortie::engine
