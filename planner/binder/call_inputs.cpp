#include "planner/binder/call_inputs.hpp"

#include "planner/plan/expression_parts.hpp"
#include "planner/plan/fallibility.hpp"
#include "planner/plan/same_expression.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// The columns that a view or a subquery computes, and might fail to.
void add_fallible_columns(const Plan& plan, ColumnSet& columns) {
    const auto* project = plan.as<Project>();
    if (!project && !plan.as<Filter>() && !plan.as<Join>()) return;
    for (const Plan& input : plan.inputs) add_fallible_columns(input, columns);
    for (std::size_t i = 0; project && i < plan.output.size(); ++i) {
        const Expression& value = project->expressions[i];
        if (can_fail_for_some_rows(value) || overlaps(columns_read(value), columns))
            columns.insert(plan.output[i]);
    }
}

}  // namespace

void add_key_once(Ordering& order, SortKey key) {
    if (!contains(order, key.column, &SortKey::column)) order.push_back(key);
}

void compute_filter(PendingCall& pending, const Plan& plan, Projection& projection, const Query& query) {
    if (!pending.filter) return;
    const ColumnId filter = pending.call.filter.emplace(projection.column_for(std::move(*pending.filter)));
    ColumnSet fallible;
    add_fallible_columns(plan, fallible);
    const auto guard = [&](Expression& value) {
        const ColumnSet read = columns_read(value);
        if (read.empty() || !(can_fail(value) || overlaps(read, fallible))) return;
        const Type type = value.type;
        value = {type, Case{},
                 list_of(reference_to(filter, query), std::move(value), Expression{type, Constant{}})};
    };
    std::ranges::for_each(pending.args, guard);
    for (SortValue& key : pending.order) guard(key.value);
}

void compute_arguments(PendingCall& pending, Projection& projection) {
    AggregateCall& call = pending.call;
    for (const Expression& arg : pending.args) call.args.push_back(projection.column_for(arg));
    for (SortValue& key : pending.order) {
        // A volatile key is still the same value as the argument that it repeats.
        const auto arg = std::ranges::find_if(
            pending.args, [&](const Expression& own) { return same_expression(own, key.value); });
        add_key_once(call.order, {arg != pending.args.end()
                                      ? call.args[static_cast<std::size_t>(arg - pending.args.begin())]
                                      : projection.column_for(std::move(key.value)),
                                  key.direction});
    }
}

}  // namespace sortie::engine
