#include "planner/optimizer/row_errors.hpp"

#include <algorithm>

#include "planner/plan/fallibility.hpp"
#include "types/functions/held_errors.hpp"

namespace sortie::engine {
namespace {

Expression attempt(Expression value) {
    const Type type = value.type;
    return {type, Call{&attempt_function()}, list_of(std::move(value))};
}

Expression error_of(Expression value) {
    return {TypeId::kText, Call{&error_of_function()}, list_of(std::move(value))};
}

}  // namespace

void RowErrors::filter(Plan& plan, Conjuncts conjuncts, Query& query) {
    const bool has_joins = has_node<Join>(plan);
    Conjuncts fallible;
    for (Expression& conjunct : conjuncts) {
        // A key must stay as it is, or a join inside the subquery would compare all pairs.
        if (!can_fail_for_some_rows(conjunct) || (has_joins && may_be_join_key(conjunct))) continue;
        fallible.push_back(conjunct);
        conjunct = {
            TypeId::kBoolean, Coalesce{},
            list_of(attempt(conjunct), predicate_call(Meaning::kIsNotNull, list_of(error_of(conjunct))))};
    }
    filter_by(plan, std::move(conjuncts));
    if (!fallible.empty()) add(plan, list_of(error_of(all_of(std::move(fallible)))), query);
}

void RowErrors::hold_in_project(Plan& project, Query& query) {
    ColumnSet passed;
    if (column_) passed.insert(*column_);
    std::vector<Expression> errors;
    for (std::size_t i = 0; i < project.output.size(); ++i) {
        Expression& value = project.as<Project>()->expressions[i];
        if (!can_fail_for_some_rows(value)) continue;
        passed.merge(columns_read(value));
        // Only a row that came out NULL need be tried again.
        Expression is_null =
            predicate_call(Meaning::kIsNull, list_of(reference_to(project.output[i], query)));
        errors.push_back(
            {TypeId::kText, Case{},
             list_of(std::move(is_null), error_of(value), Expression{TypeId::kText, Constant{}})});
        value = attempt(std::move(value));
    }
    pass_through(project, passed, query);
    if (!errors.empty()) add(project, std::move(errors), query);
}

void RowErrors::add(Plan& plan, std::vector<Expression> errors, Query& query) {
    if (column_) errors.insert(errors.begin(), reference_to(*column_, query));
    Expression first =
        errors.size() == 1 ? std::move(errors[0]) : Expression{TypeId::kText, Coalesce{}, std::move(errors)};
    column_ = add_computed_column(plan, std::move(first), query);
    query.columns[*column_].name = "error";
}

void RowErrors::gather(Plan& aggregate, Query& query) {
    if (!column_) return;
    aggregate.as<Aggregate>()->calls.push_back({AggregateKind::kMin, TypeId::kText, {*column_}});
    column_ = aggregate.output.emplace_back(query.add_column("error", TypeId::kText));
}

void RowErrors::raise_now(Plan& plan) {
    if (column_) put_above(plan, Filter{checked(integer_constant(TypeId::kBoolean, 1))});
    column_.reset();
}

Expression RowErrors::checked(Expression value) const {
    if (!column_) return value;
    const Type type = value.type;
    Expression raised{type, Call{&raise_function()}, list_of(Expression{TypeId::kText, ColumnRef{*column_}})};
    return {type, Coalesce{}, list_of(std::move(raised), std::move(value))};
}

}  // namespace sortie::engine
