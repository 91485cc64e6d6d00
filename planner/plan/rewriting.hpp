#pragma once

// The steps from which the binder builds a plan, and the optimizer rewrites it.

#include "planner/plan/conditions.hpp"

namespace sortie::engine {

/// A SELECT without FROM reads this.
Plan one_empty_row();
bool is_one_empty_row(const Plan& plan);

// Each of these puts a node on top of `plan`, in place.

/// For a node that outputs what its input does.
template <class Node>
void put_above(Plan& plan, Node node) {
    Plan above{std::move(node), {}, plan.output};
    above.inputs.push_back(std::move(plan));
    plan = std::move(above);
}
/// Does nothing if there are no conjuncts.
void filter_by(Plan& plan, Conjuncts conjuncts);
/// Does nothing if these are its columns already.
void project_to(Plan& plan, const std::vector<ColumnId>& columns, const Query& query);
/// Makes the expression's value one of the plan's columns, and returns which.
ColumnId add_computed_column(Plan& plan, Expression expression, Query& query);
/// Adds a column for each expression, and returns which.
std::vector<ColumnId> add_computed_columns(Plan& plan, std::vector<Expression> expressions, Query& query);
/// Adds a column that counts the rows, afresh for each value of `groups`, and returns it.
ColumnId number_rows(Plan& plan, Query& query, std::vector<ColumnId> groups = {});
/// The calls' results follow the groups, in new columns.
void aggregate_by(Plan& plan, std::vector<ColumnId> groups, std::vector<AggregateCall> calls, Query& query);
/// Makes a Project output those of `columns` that its input has.
void pass_through(Plan& project, const ColumnSet& columns, const Query& query);
/// Does so for a node that outputs its input's columns, once those have changed.
void follow_input(Plan& plan);
/// The same for a join that has no mark.
void follow_both_inputs(Plan& join);
/// Makes `plan` the left input.
void join_with(Plan& plan, Plan right, Join join);
/// The opposite: replaces a node by its input.
void remove_top(Plan& plan);

/// That each of the first columns is not distinct from the second beside it.
Conjuncts same_values(std::span<const ColumnId> first, std::span<const ColumnId> second, const Query& query);
/// The number of the last row that a Limit lets through, as a bigint. It fails where the Limit would.
Expression last_row_of(const Limit& limit);

}  // namespace sortie::engine
