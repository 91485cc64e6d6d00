#include "executor/nodes/lanes.hpp"

#include "planner/plan/divisibility.hpp"
#include "planner/plan/traversal.hpp"
#include "storage/buffer/page.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMemoryPerScatter = 2 * kMiB;  // less has room for too few partitions
constexpr std::size_t kLargestTableInShares = 512;   // beyond this, partitions would spill again
constexpr std::size_t kPagesPerIndexLane = 1024;     // enough for a few stretches

/// Whether the node works on groups that end wherever its input's leading sort key changes.
bool works_by_leading_key(const Plan& plan) {
    if (const auto* sort = plan.as<Sort>()) return sort->presorted > 0;
    const auto* aggregate = plan.as<Aggregate>();
    const auto* window = plan.as<Window>();
    if ((!window && (!aggregate || aggregate->hashed)) || plan.inputs[0].order.empty()) return false;
    return set_of(window ? window->partition : aggregate->groups).contains(plan.inputs[0].order[0].column);
}

Lanes index_lanes(const Plan& plan, const Runtime& runtime, bool has_work) {
    if (const auto* scan = plan.as<Scan>()) {
        if (!has_work || !scan->access || !scan->access->is_divisible) return {};
        const double pages = static_cast<double>(scan->table->pages) * scan->access->selectivity;
        const std::size_t count = std::min({runtime.settings.threads, runtime.node_share / kMemoryPerLane,
                                            static_cast<std::size_t>(pages) / kPagesPerIndexLane});
        return count > 1 ? Lanes{&plan, count} : Lanes{};
    }
    const bool is_grouped = works_by_leading_key(plan);
    if (!is_grouped && !plan.as<Filter>() && !plan.as<Project>()) return {};
    const Lanes lanes = index_lanes(plan.inputs[0], runtime, has_work || is_grouped);
    return lanes.source && runs_on_any_thread(plan) ? lanes : Lanes{};
}

Lanes sort_lanes(const Plan& plan, const Runtime& runtime) {
    if (plan.as<Aggregate>() || plan.as<Window>()) {
        const std::size_t count = partitioned_lanes(plan.inputs[0], runtime);
        return count > 0 ? Lanes{plan.inputs.data(), count} : Lanes{};
    }
    const Lanes lanes =
        plan.as<Filter>() || plan.as<Project>() ? sort_lanes(plan.inputs[0], runtime) : Lanes{};
    return lanes.source && runs_on_any_thread(plan) ? lanes : Lanes{};
}

}  // namespace

std::size_t partitioned_lanes(const Plan& plan, const Runtime& runtime) {
    if (!plan.as<Sort>() || plan.as<Sort>()->group_keys == 0) return 0;
    const std::size_t pages = divisible_pages(plan.inputs[0]);
    if (pages * kPageBytes / kLargestTableInShares > runtime.node_share) return 0;
    return std::min(
        {runtime.settings.threads, pages / kPagesPerLane, runtime.node_share / kMemoryPerScatter});
}

Lanes lanes_of(const Plan& plan, const Runtime& runtime) {
    const Lanes lanes = sort_lanes(plan, runtime);
    return lanes.source ? lanes : index_lanes(plan, runtime, false);
}

}  // namespace sortie::engine
