// Making expressions, and taking them apart.

#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>
#include "planner/plan/traversal.hpp"

namespace sortie::engine {

using Substitutions = std::map<ColumnId, Expression>;

/// A vector of the items, without the copies that braces would make.
template <class... Items>
auto list_of(Items... items) {
    std::vector<std::common_type_t<Items...>> list;
    list.reserve(sizeof...(items));
    (list.push_back(std::move(items)), ...);
    return list;
}

Expression reference_to(ColumnId id, const Query& query);
Expression integer_constant(Type type, std::int64_t value);
Expression predicate_call(Meaning meaning, std::vector<Expression> args);
/// Whether the operand is among the values, which may come in any order and include NULL.
Expression in_constants(Expression operand, std::vector<Value> values);
/// The result of `value` where all the conditions are true, and else NULL.
Expression only_if(std::vector<Expression> conditions, Expression value);
/// False where the condition is NULL.
Expression is_true(Expression condition);
/// Nothing unless the expression is a constant that is not NULL, and of an integer's form.
std::optional<std::int64_t> integer_value(const Expression& expression);
bool is_null_constant(const Expression& expression);

/// Such as 1.0 and 1.00, or 0 and -0. Grouping by such a column loses the difference.
bool has_equal_values_that_differ(Type type);

Meaning meaning_of(const Expression& expression);
/// Empty unless it is a call of a function of ours.
std::string_view builtin_name(const Expression& expression);
/// Whether this very call depends on the session's time zone.
bool reads_zone(const Expression& expression);
/// The column that the expression is, through casts that change nothing.
std::optional<ColumnId> plain_column(const Expression& expression);

/// Whether it has a subquery that reads a column from outside, and so may differ from row to row.
bool has_varying_subquery(const Expression& expression);
/// Whether the expression is NULL whenever all of `columns` are.
bool is_null_with(const Expression& expression, const ColumnSet& columns);
/// The values of those that are constants, and NULL for the others.
std::vector<Value> known_values(std::span<const Expression> expressions);

/// Replaces columns by expressions. Does not look into subqueries' plans.
void substitute(Expression& expression, const Substitutions& substitutions);
/// Whether they would have at most this many parts after substitute(). Copying a large expression to many
/// places, or copies into copies, takes memory without bound, so ask first.
bool fit_after_substitution(std::span<const Expression> expressions, const Substitutions& substitutions,
                            std::size_t most_parts);
std::size_t count_parts(const Substitutions& substitutions);
/// Whether it could be put inside any other expression without a risk to the stack.
bool is_shallow(const Expression& expression);
/// What a Project computes for each of its columns.
Substitutions definitions_of(const Plan& project);

}  // namespace sortie::engine
