#include "executor/nodes/execution.hpp"

#include "executor/nodes/builder.hpp"
#include "memory/admission.hpp"

namespace sortie::engine {
namespace {

// Batches, pinned pages and results, for a query of ordinary width.
constexpr std::size_t kBaseQueryMemory = 256 * kKiB;
// A spilling node also has batches of its own, and usually a scan.
constexpr std::size_t kBaseNodeMemory = Allowance::kMinimum + 192 * kKiB;

}  // namespace

struct Execution::State {
    State(const PhysicalQuery& running, const Resources& lent, const LastStep* step)
        : query(running),
          last_step(step),
          admission(lent.memory.budget(), kBaseQueryMemory + query.crowd * kBaseNodeMemory, lent.open_results,
                    [&] { lent.interrupt.check(); }),
          context(&lent.memory),
          workspace{context, lent.spill, lent.workers, lent.interrupt, lent.settings},
          builder(query, lent, workspace, context.budget().fair_workspace(),
                  lent.instrument ? &measurements : nullptr),
          environment{query.columns, lent.parameters, lent.environment, context, lent.interrupt, &builder} {}

    /// Null once the run has ended.
    Gather* rows() {
        builder.progress().enter();
        if (std::exchange(has_started, true)) return root ? &*root : nullptr;

        const bool keeps_order = query.root.as<physical::Gather>()->keeps_order;
        StagePtr stage = builder.build(query.root.inputs[0], environment);
        if (last_step == nullptr)
            return &root.emplace(std::move(stage), query.root.output, keeps_order, environment,
                                 workspace.workers);
        stage = make_step(std::move(stage), [this](OperatorPtr input, const Worker&) {
            return last_step->make(std::move(input), context);
        });
        return &root.emplace(std::move(stage), last_step->types, keeps_order, environment, workspace.workers);
    }

    const PhysicalQuery& query;
    const LastStep* last_step;
    Admission admission;
    Context context;
    Workspace workspace;
    Measurements measurements;
    Builder builder;
    Environment environment;
    bool has_started = false;
    std::optional<Gather> root;
};

Execution::Execution(const PhysicalQuery& query, const Resources& resources, const LastStep* last_step)
    : state_(std::make_unique<State>(query, resources, last_step)) {}

Execution::~Execution() = default;

Batch* Execution::next() {
    Gather* rows = state_->rows();
    return rows == nullptr ? nullptr : rows->next();
}

void Execution::for_each(const std::function<void(Batch&)>& consume) {
    Gather* rows = state_->rows();
    if (rows == nullptr) return;
    rows->for_each([&](Batch& batch) {
        consume(batch);
        return true;
    });
}

const Measurements& Execution::end() {
    // Stages hand in their measurements as they end.
    state_->has_started = true;
    state_->root.reset();
    return state_->measurements;
}

}  // namespace sortie::engine
