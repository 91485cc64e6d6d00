#include "planner/optimizer/indexed_expressions.hpp"

#include "planner/plan/conditions.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/implication.hpp"
#include "planner/plan/row_rules.hpp"
#include "planner/plan/same_expression.hpp"
#include "planner/plan/traversal.hpp"
#include "storage/catalog/table.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// `filter` and `project` may be null.
void use_computed_columns(const Plan& plan, Filter* filter, Project* project, const Query& query) {
    const Scan& scan = *plan.as<Scan>();
    if (scan.fields.size() != scan.table->columns.size()) return;
    Substitutions own;
    for (std::size_t i = 0; i < scan.fields.size(); ++i)
        own[static_cast<ColumnId>(scan.fields[i])] = reference_to(plan.output[i], query);
    const auto value_of_column = [&](std::size_t column) {
        Expression value = scan.rules->values[position_of(scan.rules->computed, column)];
        substitute(value, own);
        return value;
    };

    const Conjuncts known = filter != nullptr ? Conjuncts(conjuncts_of(filter->condition).begin(),
                                                          conjuncts_of(filter->condition).end())
                                              : Conjuncts();
    for (const Index& index : scan.table->indexes) {
        if (index.condition) {
            if (filter == nullptr || !is_implied(value_of_column(*index.condition), known)) continue;
            Conjuncts tests{own[static_cast<ColumnId>(*index.condition)]};
            split_conjuncts(std::move(filter->condition), tests);
            filter->condition = all_of(std::move(tests));
        }
        for (const IndexKey& key : index.keys) {
            if (scan.table->columns[key.column].is_visible()) continue;
            const Expression value = value_of_column(key.column);
            const Expression& column = own[static_cast<ColumnId>(key.column)];
            if (filter != nullptr) replace_part(filter->condition, value, column);
            for (Expression& result :
                 project != nullptr ? std::span(project->expressions) : std::span<Expression>())
                replace_part(result, value, column);
        }
    }
}

}  // namespace

void use_indexed_expressions(Plan& plan, const Query& query) {
    Plan* below = &plan;
    Project* project = below->as<Project>();
    if (project != nullptr && !plan.inputs.empty()) below = plan.inputs.data();
    Filter* filter = below->as<Filter>();
    if (filter != nullptr) below = below->inputs.data();
    if (const auto* scan = below->as<Scan>()) {
        if (scan->rules) use_computed_columns(*below, filter, project, query);
        return;
    }
    for (Plan& input : plan.inputs) use_indexed_expressions(input, query);
}

}  // namespace sortie::engine
