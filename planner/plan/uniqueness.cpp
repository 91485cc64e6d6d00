#include "planner/plan/uniqueness.hpp"

#include "planner/plan/expression_parts.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

bool is_unique_on(const Plan& plan, const ColumnSet& columns) {
    const auto is_given = [&](ColumnId id) { return columns.contains(id); };
    if (const auto* scan = plan.as<Scan>()) {
        const auto has_key = [&](const IndexKey& key) {
            const std::optional<ColumnId> column = column_of_field(plan.output, scan->fields, key.column);
            return column && is_given(*column);
        };
        return std::ranges::any_of(scan->table->indexes, [&](const Index& index) {
            return index.is_unique_for_all_rows() && std::ranges::all_of(index.keys, has_key);
        });
    }
    if (const auto* aggregate = plan.as<Aggregate>()) return std::ranges::all_of(aggregate->groups, is_given);
    if (const auto* unique = plan.as<Unique>(); unique && std::ranges::all_of(unique->keys, is_given))
        return true;
    if (const auto* project = plan.as<Project>()) {
        ColumnSet below;
        for (std::size_t i = 0; i < plan.output.size(); ++i) {
            const std::optional<ColumnId> column = plain_column(project->expressions[i]);
            if (column && is_given(plan.output[i])) below.insert(*column);
        }
        return is_unique_on(plan.inputs[0], below);
    }
    const bool repeats_no_row =
        plan.as<Join>()
            ? keeps_left_rows_only(plan.as<Join>()->kind) || !plan.as<Join>()->nearest.empty()
            : !plan.inputs.empty() && !is_union(plan) && !plan.as<ProjectSet>() && !plan.as<Lateral>();
    return repeats_no_row && is_unique_on(plan.inputs[0], columns);
}

}  // namespace sortie::engine
