#include "executor/aggregate/group_sorts.hpp"

#include "memory/allowance.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

constexpr double kBytesWorthRepacking = 8;

bool needs_sort(const AggregateCall& call, const Ordering& presorted) {
    // Repeats can be told from their neighbours only if no row between them is filtered out.
    return is_percentile(call) || !starts_with(presorted, call.order) || (call.distinct && call.filter);
}

bool can_share(const GroupSort& sort, const AggregateCall& call) {
    const bool same_rows = sort.required
                               ? call.kind != AggregateKind::kArrayAgg && call.args[0] == *sort.required
                               : !is_percentile(call);
    return same_rows && sort.filter == call.filter &&
           (starts_with(sort.order, call.order) || starts_with(call.order, sort.order));
}

void share(GroupSort& sort, const AggregateCall& call, std::size_t index) {
    if (call.order.size() > sort.order.size()) sort.order = call.order;
    sort.calls.push_back(index);
    for (const auto& needed : {columns_of(call.order), call.args}) {
        for (const ColumnId id : needed) add_once(sort.columns, id);
    }
}

}  // namespace

std::vector<GroupSort> plan_group_sorts(const Plan& plan, const Query& query) {
    const Aggregate& aggregate = *plan.as<Aggregate>();
    std::vector<GroupSort> sorts;
    // Percentiles go first, since they can be joined but cannot join.
    for (const bool percentiles : {true, false}) {
        for (std::size_t index = 0; index < aggregate.calls.size(); ++index) {
            const AggregateCall& call = aggregate.calls[index];
            if (is_percentile(call) != percentiles || call.order.empty() ||
                !needs_sort(call, aggregate.presorted))
                continue;
            auto sort =
                std::ranges::find_if(sorts, [&](const GroupSort& other) { return can_share(other, call); });
            if (sort == sorts.end()) {
                sort = sorts.insert(sort, {call.order, call.filter,
                                           percentiles ? std::optional(call.args[0]) : std::nullopt});
            }
            share(*sort, call, index);
        }
    }
    // Copying whole rows is quicker than taking them apart to leave out a little.
    const Plan& input = plan.inputs[0];
    for (GroupSort& sort : sorts) {
        if (sort.columns.size() > 1 &&
            input.estimate.width <= row_width(query, sort.columns) + kBytesWorthRepacking)
            sort.columns = input.output;
    }
    return sorts;
}

SortTask group_sort_task(const Plan& plan, const GroupSort& sort, std::size_t share, const Runtime& runtime) {
    const std::vector<ColumnId>& input = plan.inputs[0].output;
    SortTask task{runtime.types_of(input), positions_of(input, sort.columns)};
    for (const SortKey& key : sort.order)
        task.keys.push_back({position_of(sort.columns, key.column), key.direction});
    task.expected_rows = rows_per_sort(plan);
    task.expected_width = row_width(runtime.query, sort.columns);
    task.share = std::max(share, Allowance::kMinimum);
    return task;
}

}  // namespace sortie::engine
