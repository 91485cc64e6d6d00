#include "planner/physical/memory_layout.hpp"

#include "planner/physical/node_traits.hpp"

namespace sortie::engine {
namespace {

constexpr double kLargestInputInShares = 512;  // beyond this, a sort's partitions would spill again
constexpr double kJoinBytesPerRow = 16;        // a link, and a place in the table

double bytes_of(const PhysicalPlan& plan) { return plan.estimate.rows * plan.estimate.width; }

}  // namespace

void choose_partitioning(PhysicalPlan& plan, const QuerySettings& settings) {
    for (PhysicalPlan& input : plan.inputs) choose_partitioning(input, settings);
    const auto share = static_cast<double>(plan.share);
    if (auto* join = plan.as<physical::HashJoin>()) {
        const PhysicalPlan& right = plan.inputs[1];
        join->expects_to_spill = bytes_of(right) + right.estimate.rows * kJoinBytesPerRow > share;
    }
    if (const auto* sort = plan.as<physical::GroupedSort>(); sort && !settings.force_parallel) {
        if (plan.share < traits_of(plan).bytes_per_worker || bytes_of(plan) > share * kLargestInputInShares)
            plan.node = physical::FullSort{*sort};
    }
}

void size_blocks(PhysicalPlan& plan, const PhysicalQuery& query, const QuerySettings& settings) {
    for (PhysicalPlan& input : plan.inputs) size_blocks(input, query, settings);
    if (plan.share == 0) return;

    // A breaker's workers divide the rows of one sort. A step's each sort whole groups.
    const std::size_t workers = query.pipelines[plan.inputs[0].pipeline].workers;
    const double sorts_of_input = traits_of(plan).role == Role::kBreaker
                                      ? static_cast<double>(workers)
                                      : std::max(plan.estimate.groups, 1.0);
    const double rows = plan.inputs[0].estimate.rows / sorts_of_input;

    if (auto* sort = plan.as<physical::AnySort>()) {
        SortEstimate estimate{rows, plan.estimate.width, sort->expected_bound,
                              is_key_only(query.columns.types_of(plan.output), sort->keys.size())};
        if (plan.as<physical::GroupedSort>()) estimate.is_key_only = false;
        if (plan.as<physical::IncrementalSort>()) {
            // A chunk of small groups ends with the one that takes it past the fewest rows.
            const auto fewest =
                static_cast<double>(fewest_rows_to_sort(plan.share / workers, estimate.width));
            if (estimate.rows < fewest) estimate.rows += fewest;
        }
        sort->memory = plan_sort_memory(estimate, plan.share / workers, settings);
    }
    if (auto* aggregate = plan.as<physical::GroupAggregate>()) {
        for (GroupSort& sort : aggregate->sorts) {
            const SortEstimate estimate{rows, row_width(query.columns, sort.columns), std::nullopt,
                                        is_key_only(query.columns.types_of(sort.columns), sort.order.size())};
            sort.memory =
                plan_sort_memory(estimate, plan.share / workers / aggregate->sorts.size(), settings);
        }
    }
}

}  // namespace sortie::engine
