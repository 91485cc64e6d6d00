#pragma once

// A subquery that is tied to its outer row by more than equalities cannot be summed up once for each
// key. Instead the outer rows are numbered and joined to all their matches, and the matches of each
// number are reduced to one row again. The work is that of the matches, not of all pairs of rows.

#include "planner/plan/plan.hpp"

namespace sortie::engine {

class RowMatches {
public:
    /// Left-joins `inner` to `rows`. Then call one of the two functions below.
    RowMatches(Plan& rows, Plan inner, Expression condition, Query& query);

    /// Gives each row the results of `aggregate`, a node without groups, over its matches.
    void aggregate(Plan aggregate);
    /// Keeps each row's first match, and returns an expression that is `value` there, or NULL without one.
    Expression keep_first(const Ordering& order, Expression value);

private:
    Plan& rows_;
    Query& query_;
    std::vector<ColumnId> outer_;
    ColumnId number_;
    /// True, or NULL for a row with no match.
    ColumnId matched_;
};

}  // namespace sortie::engine
