// Conditions as lists of conjuncts, and the forms of conjunct that the optimizer can use.

#pragma once

#include "planner/plan/expression_parts.hpp"

namespace sortie::engine {

using Conjuncts = std::vector<Expression>;

/// The AND or OR of one or more conditions.
Expression all_of(std::vector<Expression> conditions);
Expression any_of(std::vector<Expression> conditions);
Expression negation_of(Expression condition);

/// Appends the parts of an AND, leaving out any that is plainly true.
void split_conjuncts(Expression condition, Conjuncts& parts);
Conjuncts take_conjuncts(std::optional<Expression>& condition);
/// The parts of an AND, or else the condition alone.
inline std::span<const Expression> conjuncts_of(const Expression& condition) {
    return condition.as<And>() ? std::span(condition.args) : std::span(&condition, 1);
}
/// Nothing if there are no parts.
std::optional<Expression> join_conjuncts(Conjuncts parts);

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
/// Whether it equates two things that both read columns, as a join's key does.
bool may_be_join_key(const Expression& conjunct);
/// For an OR that has such a key in each of its few branches: those keys. Otherwise none.
std::vector<JoinKey> alternative_keys(const Expression& conjunct, const ColumnSet& left,
                                      const ColumnSet& right);

/// A bound on something of a join's right rows, by something of the left row.
struct Inequality {
    Expression left;
    Expression right;
    /// `right < left`, as against `right > left`.
    bool is_upper;
    bool inclusive;
};
/// If it is one by which sorted rows can be searched.
std::optional<Inequality> as_inequality(const Expression& expression, const ColumnSet& left,
                                        const ColumnSet& right);

/// The other way round.
Expression as_condition(const JoinKey& key);
Expression as_condition(const Inequality& inequality);

}  // namespace sortie::engine
