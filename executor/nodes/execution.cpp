#include "executor/nodes/execution.hpp"

#include "executor/nodes/builder.hpp"

#include "memory/admission.hpp"
#include "memory/allowance.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

// Batches, pinned pages and results, for a query of ordinary width.
constexpr std::size_t kBaseQueryMemory = 256 * kKiB;
// A spilling node also has batches of its own, and usually a scan.
constexpr std::size_t kBaseNodeMemory = Allowance::kMinimum + 192 * kKiB;

/// How many nodes may hold rows at the same time, and so must divide the query's memory.
std::size_t count_spilling_nodes(const Plan& plan) {
    const auto* aggregate = plan.as<Aggregate>();
    const auto* join = plan.as<Join>();
    std::size_t own = plan.as<Sort>() || plan.as<Window>() || (join && !join->lookup) ||
                      (aggregate && (aggregate->hashed || is_ordered(*aggregate)));
    for_each_subquery(plan, [&](const Plan& subquery) { own += count_spilling_nodes(subquery); });
    std::size_t below = 0;
    for (const Plan& input : plan.inputs) {
        const std::size_t count = count_spilling_nodes(input);
        below = plan.as<Append>() ? std::max(below, count) : below + count;
    }
    return own + below;
}

std::size_t count_spilling_nodes(const Query& query) {
    std::size_t count = count_spilling_nodes(query.root);
    for (const Plan& shared : query.shared) count += 1 + count_spilling_nodes(shared);
    return count;
}

std::size_t share_of_each(std::size_t nodes, const Resources& resources) {
    const std::size_t fair = resources.memory.budget().fair_workspace() / std::max<std::size_t>(nodes, 1);
    const std::size_t work_mem = resources.settings.work_mem;
    return std::max(work_mem == 0 ? fair : std::min(work_mem, fair), Allowance::kMinimum);
}

}  // namespace

struct Execution::State {
    State(const Query& query, const Resources& resources, std::size_t nodes)
        : admission(resources.memory.budget(), kBaseQueryMemory + nodes * kBaseNodeMemory,
                    resources.open_results, [&] { resources.interrupt.check(); }),
          runtime(query, resources, share_of_each(nodes, resources), build_operator) {}

    Admission admission;
    Runtime runtime;
    OperatorPtr root;
    bool has_ended = false;
};

Execution::Execution(const Query& query, const Resources& resources)
    : state_(std::make_unique<State>(query, resources, count_spilling_nodes(query))) {}

Execution::~Execution() = default;

Batch* Execution::next() {
    if (state_->has_ended) return nullptr;
    Runtime& runtime = state_->runtime;
    runtime.meter.enter();
    if (!state_->root) state_->root = build_operator(runtime.query.root, runtime);
    if (Batch* batch = state_->root->next()) return batch;
    end();
    return nullptr;
}

Runtime& Execution::end() {
    // Operators hand in their measurements as they end.
    state_->has_ended = true;
    state_->root.reset();
    return state_->runtime;
}

}  // namespace sortie::engine
