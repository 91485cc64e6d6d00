#include "planner/optimizer/index_extremes.hpp"

#include "planner/physical/access_path.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

void read_extremes_by_index(Plan& plan, Query& query, Estimator& estimator) {
    constexpr std::size_t kMostCalls = 8;
    for (Plan& input : plan.inputs) read_extremes_by_index(input, query, estimator);
    const auto* aggregate = plan.as<Aggregate>();
    const auto is_extreme = [](const AggregateCall& call) {
        return (call.kind == AggregateKind::kMin || call.kind == AggregateKind::kMax) && !call.filter &&
               call.order.empty();
    };
    if (!aggregate || !aggregate->groups.empty() || aggregate->calls.empty() ||
        aggregate->calls.size() > kMostCalls || !std::ranges::all_of(aggregate->calls, is_extreme))
        return;
    Plan& input = plan.inputs[0];
    const std::optional<TableRead> all = as_table_read(input, {}, {});
    if (!all || all->scan->as<Scan>()->table->indexes.empty() || is_volatile(input) ||
        any_node(input, has_own_subquery))
        return;
    estimator.estimate_tree(input);

    Plan firsts{Append{}, {}, input.output};
    double saved = cost_of_access(*all, IndexUse::kIfCheaper, estimator).cost;
    for (const AggregateCall& call : aggregate->calls) {
        const Ordering order{{call.args[0], {call.kind == AggregateKind::kMax, false}}};
        const Conjuncts present{predicate_call(Meaning::kIsNotNull, {reference_to(call.args[0], query)})};
        const std::optional<TableRead> first = as_table_read(input, present, {order, 1});
        if (!first || first->wish.order.empty()) return;
        const AccessCost access = cost_of_access(*first, IndexUse::kIfCheaper, estimator);
        if (saved -= access.cost; saved <= 0 || !access.is_in_order) return;

        Plan& arm = firsts.inputs.emplace_back(input);
        Plan* read = &arm;
        while (read->as<Project>()) read = read->inputs.data();
        *read = *first->scan;
        filter_by(*read, first->conjuncts);
        put_above(arm, Sort{order});
        put_above(arm, Limit{integer_constant(TypeId::kBigint, 1)});
    }
    input = firsts.inputs.size() == 1 ? Plan(std::move(firsts.inputs[0])) : std::move(firsts);
}

}  // namespace sortie::engine
