// One walk of the plan. On the way down, each node drops what it makes that is not needed, and adds what it
// reads to the need. On the way up, its output follows what its inputs have left.

#include "planner/optimizer/column_pruning.hpp"

#include <algorithm>

#include "planner/plan/uniqueness.hpp"

namespace sortie::engine {
namespace {

/// Drops the unneeded among the output columns from `first` on, and their counterparts in `items`.
template <class Item>
void drop_unneeded(Plan& plan, std::size_t first, std::vector<Item>& items, const ColumnSet& needed) {
    std::vector<Item> kept;
    std::vector<ColumnId> output;
    for (std::size_t i = 0; i < plan.output.size(); ++i) {
        const bool has_item = i >= first && i - first < items.size();
        if (has_item && !needed.contains(plan.output[i])) continue;
        output.push_back(plan.output[i]);
        if (has_item) kept.push_back(std::move(items[i - first]));
    }
    items = std::move(kept);
    plan.output = std::move(output);
}

std::vector<ColumnId> needed_among(std::span<const ColumnId> columns, const ColumnSet& needed) {
    std::vector<ColumnId> kept;
    std::ranges::copy_if(columns, std::back_inserter(kept), [&](ColumnId id) { return needed.contains(id); });
    return kept;
}

/// Removes a Project that changes nothing, and merges one with a Project below that only renames.
void tidy_project(Plan& plan) {
    if (!plan.as<Project>()) return;
    std::vector<Expression>& expressions = plan.as<Project>()->expressions;
    Plan& input = plan.inputs[0];
    const auto is_column = [](const Expression& expression) { return expression.as<ColumnRef>() != nullptr; };
    if (input.as<Project>() && std::ranges::all_of(input.as<Project>()->expressions, is_column) &&
        std::ranges::none_of(expressions, has_subquery)) {
        const Substitutions definitions = definitions_of(input);
        for (Expression& expression : expressions) substitute(expression, definitions);
        remove_top(input);
    }
    const auto keeps_id = [](const Expression& expression, ColumnId id) {
        return expression.as<ColumnRef>() && expression.as<ColumnRef>()->id == id;
    };
    if (plan.output == input.output && std::ranges::equal(expressions, plan.output, keeps_id))
        remove_top(plan);
}

void prune(Plan& plan, ColumnSet needed, const Query& query);

void prune_to_exactly(Plan& plan, const std::vector<ColumnId>& columns, const Query& query) {
    prune(plan, set_of(columns), query);
    project_to(plan, columns, query);
    tidy_project(plan);
}

void drop_own_columns(Plan& plan, const ColumnSet& needed) {
    if (auto* scan = plan.as<Scan>()) {
        drop_unneeded(plan, 0, scan->fields, needed);
    } else if (auto* source = plan.as<SourceScan>()) {
        drop_unneeded(plan, 0, source->fields, needed);
    } else if (auto* shared = plan.as<SharedScan>()) {
        drop_unneeded(plan, 0, shared->columns, needed);
    } else if (auto* project = plan.as<Project>()) {
        drop_unneeded(plan, 0, project->expressions, needed);
    } else if (auto* aggregate = plan.as<Aggregate>()) {
        drop_unneeded(plan, aggregate->groups.size(), aggregate->calls, needed);
    } else if (auto* window = plan.as<Window>()) {
        drop_unneeded(plan, plan.output.size() - window->calls.size(), window->calls, needed);
    } else if (auto* join = plan.as<Join>()) {
        const std::size_t mark_count = join->kind == JoinKind::kMark ? 1 : 0;
        std::vector<ColumnId> others(plan.output.begin(),
                                     plan.output.end() - static_cast<std::ptrdiff_t>(mark_count));
        drop_unneeded(plan, 0, others, needed);
    }
}

void prune_union(Plan& plan, const ColumnSet& needed, const Query& query) {
    const std::vector<std::size_t> positions = positions_of(plan.output, needed_among(plan.output, needed));
    for (Plan& input : plan.inputs) {
        std::vector<ColumnId> columns;
        columns.reserve(positions.size());
        for (const std::size_t position : positions) columns.push_back(input.output[position]);
        prune_to_exactly(input, columns, query);
    }
    plan.output = needed_among(plan.output, needed);
}

/// Whether a join gives each left row once, and adds no column that is needed.
bool is_unused_join(const Plan& plan, const ColumnSet& needed) {
    const auto* join = plan.as<Join>();
    if (!join || (join->kind != JoinKind::kMark && join->kind != JoinKind::kLeft)) return false;
    if (join->kind == JoinKind::kMark) return !needed.contains(plan.output.back());
    const ColumnSet right = set_of(plan.inputs[1].output);
    if (overlaps(needed, right) || is_volatile(plan)) return false;
    if (!join->nearest.empty()) return true;
    ColumnSet keys;
    for (const Expression& conjunct :
         join->condition ? conjuncts_of(*join->condition) : std::span<const Expression>()) {
        const std::optional<Comparison> test = as_comparison(conjunct, right);
        if (test && test->meaning == Meaning::kEqual) keys.insert(test->column);
    }
    return is_unique_on(plan.inputs[1], keys);
}

// Afterwards the plan outputs the needed columns, and perhaps others.
void prune(Plan& plan, ColumnSet needed, const Query& query) {
    while (is_unused_join(plan, needed)) remove_top(plan);
    if (is_union(plan)) return prune_union(plan, plan.as<Append>() ? needed : set_of(plan.output), query);
    drop_own_columns(plan, needed);
    if (plan.inputs.empty()) return;
    if (plan.as<Window>() && plan.as<Window>()->calls.empty()) {
        remove_top(plan);
        return prune(plan, std::move(needed), query);
    }

    if (plan.as<Project>() || plan.as<Aggregate>()) needed.clear();
    needed.merge(columns_read(plan));
    // Nodes that copy their input's rows get nothing they do not need.
    const bool copies_rows =
        !plan.as<Project>() && !plan.as<Filter>() && !plan.as<Limit>() && !plan.as<Unique>();
    for (Plan& input : plan.inputs) {
        prune(input, needed, query);
        if (!copies_rows) continue;
        project_to(input, needed_among(input.output, needed), query);
        tidy_project(input);
    }

    if (plan.as<Project>()) return tidy_project(plan);
    if (!plan.as<Aggregate>() && !plan.as<Join>()) follow_input(plan);
}

}  // namespace

void prune_columns(Plan& plan, const Query& query) {
    prune_to_exactly(plan, std::vector(plan.output), query);
}

}  // namespace sortie::engine
