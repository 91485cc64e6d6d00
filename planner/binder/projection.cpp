#include "planner/binder/projection.hpp"

#include <algorithm>

#include "planner/binder/collating.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

bool is_output_of(const Plan& plan, const Expression& expression) {
    const auto* column = expression.as<ColumnRef>();
    return column != nullptr && contains(plan.output, column->id);
}

}  // namespace

ColumnId Projection::column_for(Expression expression) {
    if (is_output_of(plan_, expression)) return expression.as<ColumnRef>()->id;
    interrupt_.check();  // the search below makes a long list quadratic
    for (const auto& [id, computed] : computed_) {
        if (same_expression(computed, expression) && !is_volatile(expression)) return id;
    }
    const ColumnId id = add_column_for(expression, query_);
    computed_.emplace_back(id, std::move(expression));
    return id;
}

void Projection::apply() {
    if (computed_.empty()) return;
    Project project;
    for (const ColumnId id : plan_.output) project.expressions.push_back(reference_to(id, query_));
    for (auto& entry : computed_) project.expressions.push_back(std::move(entry.second));
    put_above(plan_, std::move(project));
    for (const auto& entry : computed_) plan_.output.push_back(entry.first);
    computed_.clear();
}

void project_values(Plan& plan, std::vector<Expression> values, Query& query) {
    std::vector<ColumnId> output;
    output.reserve(values.size());
    for (const Expression& value : values) {
        const bool keeps_id = is_output_of(plan, value) && !contains(output, value.as<ColumnRef>()->id);
        output.push_back(keeps_id ? value.as<ColumnRef>()->id : add_column_for(value, query));
    }
    if (output == plan.output) return;
    put_above(plan, Project{std::move(values)});
    plan.output = std::move(output);
}

}  // namespace sortie::engine
