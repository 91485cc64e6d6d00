#include "planner/plan/lateral.hpp"

#include "planner/plan/expression_parts.hpp"
#include "planner/plan/renaming.hpp"
#include "planner/plan/rewriting.hpp"

namespace sortie::engine {
namespace {

void put_at_bottom(Plan& plan, std::size_t depth, Plan& rows, const ColumnSet& passed, const Query& query) {
    if (depth == 0) {
        plan = std::move(rows);
        return;
    }
    put_at_bottom(plan.inputs[0], depth - 1, rows, passed, query);
    plan.as<Project>() ? pass_through(plan, passed, query) : follow_input(plan);
}

/// If the plan only computes values from nothing, as `SELECT a + 1` and `unnest(tags)` do: its one empty row.
const Plan* start_of_computation(const Plan& plan) {
    if (plan.as<Project>() || plan.as<ProjectSet>() || plan.as<Filter>())
        return start_of_computation(plan.inputs[0]);
    return is_one_empty_row(plan) ? &plan : nullptr;
}

}  // namespace

Plan restack(Plan top, std::size_t depth, Plan rows, const Query& query) {
    put_at_bottom(top, depth, rows, set_of(rows.output), query);
    return top;
}

void run_for_each_row(Plan& rows, Plan right, JoinKind kind, Query& query) {
    // The node takes over the ids, which those above use.
    const std::vector<ColumnId> columns = right.output;
    renew_columns(right, query);
    put_above(rows, Lateral{kind,
                            {TypeId::kBoolean,
                             Subquery{Subquery::Kind::kRows, std::make_shared<Plan>(std::move(right))}}});
    rows.output.insert(rows.output.end(), columns.begin(), columns.end());
}

void join_laterally(Plan& rows, Plan right, Join join, Query& query) {
    if (!overlaps(outer_columns(right), set_of(rows.output)))
        return join_with(rows, std::move(right), std::move(join));
    filter_by(right, take_conjuncts(join.condition));

    std::size_t depth = 0;
    const Plan* start = start_of_computation(right);
    for (const Plan* node = &right; start != nullptr && node != start; node = node->inputs.data()) {
        // Under a left join, only the last step may find that a row has nothing.
        if (join.kind == JoinKind::kLeft && !node->as<Project>() && (depth > 0 || node->as<Filter>()))
            start = nullptr;
        ++depth;
    }
    if (start == nullptr) return run_for_each_row(rows, std::move(right), join.kind, query);
    if (auto* calls = right.as<ProjectSet>()) calls->keeps_empty = join.kind == JoinKind::kLeft;
    rows = restack(std::move(right), depth, std::move(rows), query);
}

}  // namespace sortie::engine
