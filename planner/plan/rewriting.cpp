#include "planner/plan/rewriting.hpp"

#include <algorithm>

#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

void find_last_row(const Invocation& call) {
    for (const RowIndex row : call.rows) {
        const auto argument = [&](std::size_t which, std::int64_t if_null) {
            return call.args[which]->is_null(row) ? if_null : call.args[which]->data<std::int64_t>()[row];
        };
        const std::int64_t count = argument(0, INT64_MAX);
        const std::int64_t offset = argument(1, 0);
        if (offset < 0) fail(sqlstate::kInvalidRowCountInOffset, "OFFSET must not be negative");
        if (count < 0) fail(sqlstate::kInvalidRowCountInLimit, "LIMIT must not be negative");
        call.result.data<std::int64_t>()[row] = std::min(count, INT64_MAX - offset) + offset;
    }
}

constexpr Function kLastRow{.name = "last_row", .kernel = find_last_row, .strict = false};

}  // namespace

Plan one_empty_row() { return {Values{std::make_shared<std::vector<std::vector<Expression>>>(1)}}; }

bool is_one_empty_row(const Plan& plan) {
    return plan.output.empty() && plan.as<Values>() && plan.as<Values>()->rows->size() == 1;
}

void filter_by(Plan& plan, Conjuncts conjuncts) {
    if (auto condition = join_conjuncts(std::move(conjuncts))) put_above(plan, Filter{std::move(*condition)});
}

void project_to(Plan& plan, const std::vector<ColumnId>& columns, const Query& query) {
    if (plan.output == columns) return;
    Project project;
    for (const ColumnId id : columns) project.expressions.push_back(reference_to(id, query));
    put_above(plan, std::move(project));
    plan.output = columns;
}

ColumnId add_computed_column(Plan& plan, Expression expression, Query& query) {
    return add_computed_columns(plan, list_of(std::move(expression)), query)[0];
}

std::vector<ColumnId> add_computed_columns(Plan& plan, std::vector<Expression> expressions, Query& query) {
    std::vector<ColumnId> added;
    std::vector<ColumnId> output = plan.output;
    std::vector<Expression> computed;
    for (Expression& expression : expressions) {
        const std::optional<ColumnId> existing = plain_column(expression);
        if (existing && contains(plan.output, *existing)) {
            added.push_back(*existing);
            continue;
        }
        added.push_back(output.emplace_back(query.add_column("", expression.type)));
        computed.push_back(std::move(expression));
    }
    project_to(plan, output, query);
    if (!computed.empty()) std::ranges::move_backward(computed, plan.as<Project>()->expressions.end());
    return added;
}

void aggregate_by(Plan& plan, std::vector<ColumnId> groups, std::vector<AggregateCall> calls, Query& query) {
    std::vector<ColumnId> output = groups;
    for (const AggregateCall& call : calls) output.push_back(query.add_column("", call.result));
    put_above(plan, Aggregate{std::move(groups), std::move(calls)});
    plan.output = std::move(output);
}

ColumnId number_rows(Plan& plan, Query& query, std::vector<ColumnId> groups) {
    put_above(
        plan,
        Window{std::move(groups), {}, {{WindowKind::kRowNumber, {AggregateKind::kCount, TypeId::kBigint}}}});
    return plan.output.emplace_back(query.add_column("", TypeId::kBigint));
}

void pass_through(Plan& project, const ColumnSet& columns, const Query& query) {
    for (const ColumnId id : columns) {
        if (!contains(project.inputs[0].output, id) || contains(project.output, id)) continue;
        project.output.push_back(id);
        project.as<Project>()->expressions.push_back(reference_to(id, query));
    }
}

void follow_input(Plan& plan) {
    plan.output.erase(plan.output.begin(),
                      plan.output.end() - static_cast<std::ptrdiff_t>(count_added_columns(plan)));
    plan.output.insert(plan.output.begin(), plan.inputs[0].output.begin(), plan.inputs[0].output.end());
}

void follow_both_inputs(Plan& join) {
    join.output = join.inputs[0].output;
    if (keeps_left_rows_only(join.as<Join>()->kind)) return;
    join.output.insert(join.output.end(), join.inputs[1].output.begin(), join.inputs[1].output.end());
}

void join_with(Plan& plan, Plan right, Join join) {
    put_above(plan, std::move(join));
    plan.inputs.push_back(std::move(right));
    follow_both_inputs(plan);
}

void remove_top(Plan& plan) {
    Plan input = std::move(plan.inputs[0]);
    plan = std::move(input);
}

Conjuncts same_values(std::span<const ColumnId> first, std::span<const ColumnId> second, const Query& query) {
    Conjuncts same;
    for (std::size_t i = 0; i < first.size(); ++i)
        same.push_back(
            as_condition(JoinKey{reference_to(first[i], query), reference_to(second[i], query), true}));
    return same;
}

Expression last_row_of(const Limit& limit) {
    const Expression absent{TypeId::kBigint, Constant{}};
    return {TypeId::kBigint, Call{&kLastRow}, {limit.count.value_or(absent), limit.offset.value_or(absent)}};
}

}  // namespace sortie::engine
