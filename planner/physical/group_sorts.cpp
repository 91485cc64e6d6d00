#include "planner/physical/group_sorts.hpp"

#include "planner/physical/ordering_rules.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr double kBytesWorthRepacking = 8;

bool needs_sort(const AggregateCall& call, const Ordering& presorted) {
    // Repeats can be told from their neighbours only if no row between them is filtered out.
    return is_percentile(call) || !starts_with(presorted, call.order) || (call.distinct && call.filter);
}

bool can_share(const GroupSort& sort, const AggregateCall& call) {
    const bool same_rows = sort.required
                               ? !properties_of(call.kind).keeps_nulls && call.args[0] == *sort.required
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

std::vector<GroupSort> fewest_sorts(const physical::GroupAggregate& aggregate) {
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
    return sorts;
}

}  // namespace

void plan_group_sorts(PhysicalPlan& plan, const ColumnSet& fixed, const Query& query) {
    auto& aggregate = *plan.as<physical::GroupAggregate>();
    const PhysicalPlan& input = plan.inputs[0];
    ColumnSet constant_in_group = set_of(aggregate.groups);
    constant_in_group.insert(fixed.begin(), fixed.end());
    aggregate.presorted = significant_keys(input.order, constant_in_group);
    // DISTINCT is indifferent to direction.
    for (AggregateCall& call : aggregate.calls) {
        if (call.distinct && !depends_on_direction(call) && call.order.size() == 1 &&
            !aggregate.presorted.empty() && aggregate.presorted[0].column == call.order[0].column) {
            call.order[0] = aggregate.presorted[0];
        }
    }

    aggregate.sorts = fewest_sorts(aggregate);
    // Copying whole rows is quicker than taking them apart to leave out a little.
    for (GroupSort& sort : aggregate.sorts) {
        if (sort.columns.size() > 1 &&
            input.estimate.width <= row_width(query.columns, sort.columns) + kBytesWorthRepacking)
            sort.columns = input.output;
    }

    const auto relies_on_arrival = [&](const AggregateCall& call) {
        return call.order.empty() ? concatenates(call) : !needs_sort(call, aggregate.presorted);
    };
    if (aggregate.groups.empty() && std::ranges::none_of(aggregate.calls, relies_on_arrival))
        plan.node = physical::PlainAggregate{std::move(aggregate)};
}

}  // namespace sortie::engine
