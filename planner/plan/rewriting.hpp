#pragma once

// The pieces from which the optimizer's rewrites are made.

#include <map>

#include "planner/plan/traversal.hpp"

namespace sortie::engine {

using Conjuncts = std::vector<Expression>;
using Substitutions = std::map<ColumnId, Expression>;

Expression reference_to(ColumnId id, const Query& query);
Expression integer_constant(Type type, std::int64_t value);
Expression predicate_call(Meaning meaning, Conjuncts args);
Meaning meaning_of(const Expression& expression);
/// The column that the expression is, through casts that change nothing.
std::optional<ColumnId> plain_column(const Expression& expression);

/// False only for an expression that is sure to raise no error, whatever rows it is given.
bool can_fail(const Expression& expression);
/// The values of those that are constants, and NULL for the others.
std::vector<Value> known_values(std::span<const Expression> expressions);

/// Appends the parts of an AND, leaving out any that is plainly true.
void split_conjuncts(Expression condition, Conjuncts& parts);
Conjuncts take_conjuncts(std::optional<Expression>& condition);
/// Nothing if there are no parts.
std::optional<Expression> join_conjuncts(Conjuncts parts);

/// Replaces columns by expressions. Does not look into subqueries' plans.
void substitute(Expression& expression, const Substitutions& substitutions);
/// What a Project computes for each of its columns.
Substitutions definitions_of(const Plan& project);

/// A comparison written as `column meaning value`, whichever way round it stood.
struct Comparison {
    ColumnId column;
    Meaning meaning;
    const Expression* value;
};
/// If the expression compares one of `columns` with something that is the same for all their rows.
std::optional<Comparison> as_comparison(const Expression& expression, const ColumnSet& columns);
/// If it equates something of `left`'s with something of `right`'s.
std::optional<JoinKey> as_join_key(const Expression& expression, const ColumnSet& left,
                                   const ColumnSet& right);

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
/// Makes `plan` the left input.
void join_with(Plan& plan, Plan right, Join join);
/// The opposite: replaces a node by its input.
void remove_top(Plan& plan);

}  // namespace sortie::engine
