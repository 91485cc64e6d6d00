#include "planner/plan/rewriting.hpp"

#include <algorithm>

#include "types/positions.hpp"

namespace sortie::engine {

Plan one_empty_row() { return {Values{std::make_shared<std::vector<std::vector<Expression>>>(1)}}; }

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
    const std::optional<ColumnId> existing = plain_column(expression);
    if (existing && contains(plan.output, *existing)) return *existing;
    std::vector<ColumnId> columns = plan.output;
    columns.push_back(query.add_column("", expression.type));
    project_to(plan, columns, query);
    plan.as<Project>()->expressions.back() = std::move(expression);
    return columns.back();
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

void join_with(Plan& plan, Plan right, Join join) {
    const bool has_right_columns = !keeps_left_rows_only(join.kind);
    put_above(plan, std::move(join));
    if (has_right_columns) plan.output.insert(plan.output.end(), right.output.begin(), right.output.end());
    plan.inputs.push_back(std::move(right));
}

void remove_top(Plan& plan) {
    Plan input = std::move(plan.inputs[0]);
    plan = std::move(input);
}

}  // namespace sortie::engine
