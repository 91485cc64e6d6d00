#include "planner/physical/ordering_rules.hpp"

#include <algorithm>

#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// The leading keys whose columns are among these.
Ordering prefix_within(Ordering order, std::span<const ColumnId> columns) {
    const auto is_missing = [&](const SortKey& key) { return !contains(columns, key.column); };
    order.erase(std::ranges::find_if(order, is_missing), order.end());
    return order;
}

Ordering order_above_project(const PhysicalPlan& project) {
    const std::vector<Expression>& expressions = project.as<Project>()->expressions;
    Ordering order;
    for (const SortKey& key : significant_keys(project.inputs[0].order, fixed_columns(project.inputs[0]))) {
        const auto copy = std::ranges::find(expressions, std::optional(key.column), plain_column);
        if (copy == expressions.end()) break;
        order.push_back(
            {project.output[static_cast<std::size_t>(copy - expressions.begin())], key.direction});
    }
    return order;
}

Ordering order_of_source(const PhysicalPlan& plan, const SourceScan& scan) {
    Ordering order;
    for (const RowSource::OrderKey& key : scan.source->order(known_values(scan.args))) {
        const std::optional<ColumnId> column = column_of_field(plan.output, scan.fields, key.column);
        if (!column) break;
        order.push_back({*column, key.direction});
    }
    return order;
}

}  // namespace

ColumnSet columns_fixed_by(std::span<const Expression> conjuncts, std::span<const ColumnId> columns) {
    const ColumnSet available = set_of(columns);
    ColumnSet fixed;
    for (const Expression& conjunct : conjuncts) {
        if (conjunct.as<And>()) fixed.merge(columns_fixed_by(conjunct.args, columns));
        const std::optional<Comparison> comparison = as_comparison(conjunct, available);
        if (comparison &&
            (comparison->meaning == Meaning::kEqual || comparison->meaning == Meaning::kNotDistinct)) {
            fixed.insert(comparison->column);
        } else if (meaning_of(conjunct) == Meaning::kIsNull && plain_column(conjunct.args[0])) {
            fixed.insert(*plain_column(conjunct.args[0]));
        }
    }
    return fixed;
}

ColumnSet fixed_columns(const PhysicalPlan& plan) {
    if (const auto* scan = plan.as<physical::IndexScan>()) return set_of(scan->access.fixed);
    if (plan.inputs.size() != 1 || plan.as<Append>()) return {};
    ColumnSet fixed = fixed_columns(plan.inputs[0]);
    if (const auto* filter = plan.as<Filter>())
        fixed.merge(columns_fixed_by({&filter->condition, 1}, plan.output));
    if (const auto* project = plan.as<Project>()) {
        for (std::size_t i = 0; i < plan.output.size(); ++i) {
            const std::optional<ColumnId> column = plain_column(project->expressions[i]);
            if (project->expressions[i].as<Constant>() || (column && fixed.contains(*column)))
                fixed.insert(plan.output[i]);
        }
    }
    return fixed;
}

Ordering significant_keys(const Ordering& keys, ColumnSet fixed) {
    Ordering significant;
    for (const SortKey& key : keys) {
        if (fixed.insert(key.column).second) significant.push_back(key);
    }
    return significant;
}

std::size_t shared_prefix(const Ordering& a, const Ordering& b) {
    return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

std::size_t leading_keys_among(const Ordering& order, std::span<const ColumnId> columns) {
    return prefix_within(order, columns).size();
}

Ordering grouping_order(std::span<const ColumnId> columns, const Ordering& preferred) {
    Ordering order = prefix_within(preferred, columns);
    for (const ColumnId id : columns) order.push_back({id, {}});
    return significant_keys(order, {});
}

Ordering delivered_order(const PhysicalPlan& plan) {
    if (const auto* source = plan.as<SourceScan>()) return order_of_source(plan, *source);
    if (plan.as<Project>()) return order_above_project(plan);
    if (plan.inputs.empty() || plan.as<Append>() || plan.as<RecursiveUnion>() || plan.as<Join>() ||
        plan.as<physical::HashAggregate>() || plan.inputs[0].as<physical::GroupedSort>())
        return {};
    const ColumnSet fixed = plan.as<Filter>() ? fixed_columns(plan) : fixed_columns(plan.inputs[0]);
    return prefix_within(significant_keys(plan.inputs[0].order, fixed), plan.output);
}

Ordering order_below_project(const Plan& project, const Ordering& order) {
    Ordering below;
    for (const SortKey& key : order) {
        const Expression& expression =
            project.as<Project>()->expressions[position_of(project.output, key.column)];
        if (expression.as<Constant>()) continue;
        const std::optional<ColumnId> column = plain_column(expression);
        if (!column || !contains(project.inputs[0].output, *column)) break;
        below.push_back({*column, key.direction});
    }
    return below;
}

}  // namespace sortie::engine
