#pragma once

// Turns subqueries into joins, so that they run once and not once for each row.
//
//   WHERE EXISTS, WHERE IN     a semi join; an anti join for NOT EXISTS
//   EXISTS and IN elsewhere    a mark join, which adds the answer as a column
//   a scalar subquery          a left join to the subquery, grouped by what it is correlated on
//   LATERAL                    an inner or left join
//
// Where only its conditions read the outer row, they become the join's (correlation.hpp). Any other subquery
// is run for all the distinct outer values (dependent_join.hpp). One that is cheaper to run for each row, as
// with few rows and an index, is left for the executor.

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// What the rewrites of a subquery need of the optimizer.
class SubqueryPlanner {
public:
    virtual ~SubqueryPlanner() = default;

    /// For a subquery that becomes a join.
    virtual void rewrite(Plan& plan) = 0;
    /// For one that stays a plan of its own.
    virtual void simplify(Subquery& subquery) = 0;
    /// Whether running it for each of these rows, which have been estimated, beats any join.
    virtual bool is_cheaper_for_each_row(const Expression& subquery, const Plan& rows, bool is_as_of) = 0;
    /// Whether the plan can be computed once for several readers.
    virtual bool can_read_again(const Plan& plan) const = 0;
};

/// Leaves them all to run as plans of their own.
void simplify_subqueries(Expression& expression, SubqueryPlanner& planner);
/// Rewrites this node and those below it.
void turn_subqueries_into_joins(Plan& plan, SubqueryPlanner& planner, Query& query, Estimator& estimator);

}  // namespace sortie::engine
