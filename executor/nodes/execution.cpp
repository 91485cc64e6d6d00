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

/// One try at a query, and all that it holds.
class Attempt {
public:
    Attempt(const PhysicalQuery& query, const Resources& lent, const QuerySettings& settings,
            const Execution::LastStep* last_step)
        : query_(query),
          last_step_(last_step),
          settings_(settings),
          context_(&lent.memory),
          workspace_{context_, lent.spill, lent.workers, lent.interrupt, settings_},
          builder_(query, lent, workspace_, context_.budget().fair_workspace(),
                   lent.instruments != Instruments::kNone ? &measurements_ : nullptr),
          environment_{query.columns,  lent.parameters, lent.environment, context_,
                       lent.interrupt, &builder_,       &was_divided_} {
        if (lent.instruments == Instruments::kNodesAndTimeline)
            measurements_.timeline = std::make_unique<Timeline>();
    }

    Gather& rows() {
        builder_.progress().enter();
        if (root_) return *root_;

        const bool keeps_order = query_.root.as<physical::Gather>()->keeps_order;
        StagePtr stage = builder_.build(query_.root.inputs[0], environment_);
        if (last_step_ == nullptr)
            return root_.emplace(std::move(stage), query_.root.output, keeps_order, environment_,
                                 workspace_.workers);
        stage = make_step(std::move(stage), [this](OperatorPtr input, const Worker&) {
            return last_step_->make(std::move(input), context_);
        });
        return root_.emplace(std::move(stage), last_step_->types, keeps_order, environment_,
                             workspace_.workers);
    }

    Environment environment() const { return environment_.outermost(); }
    bool was_divided() const { return was_divided_; }

    const Measurements& end() {
        root_.reset();  // stages hand in their measurements as they end
        if (measurements_.timeline) measurements_.timeline->finish();
        return measurements_;
    }

private:
    const PhysicalQuery& query_;
    const Execution::LastStep* last_step_;
    QuerySettings settings_;
    Context context_;
    Workspace workspace_;
    Measurements measurements_;
    std::atomic<bool> was_divided_ = false;
    Builder builder_;
    Environment environment_;
    std::optional<Gather> root_;
};

struct Execution::State {
    State(const PhysicalQuery& running, const Resources& resources, const LastStep* step)
        : query(running),
          lent(resources),
          last_step(step),
          admission(lent.memory.budget(), kBaseQueryMemory + query.crowd * kBaseNodeMemory, lent.open_results,
                    [&] { lent.interrupt.check(); }),
          attempt(std::in_place, query, lent, lent.settings, last_step) {}

    /// Values too large for any estimate may fit the limit once, but not once for each worker. More threads,
    /// or the larger limit that allows them, must not fail a query, so one that has given no row yet starts
    /// again alone.
    template <class Read>
    auto read(const Read& from) {
        try {
            return from(attempt->rows());
        } catch (const Error& error) {
            if (error.sqlstate() != "53200" || has_given_rows || !query.can_start_again ||
                !attempt->was_divided())
                throw;
        }
        QuerySettings alone = lent.settings;
        alone.threads = 1;
        alone.force_parallel = false;
        return from(attempt.emplace(query, lent, alone, last_step).rows());
    }

    const PhysicalQuery& query;
    Resources lent;
    const LastStep* last_step;
    Admission admission;
    std::optional<Attempt> attempt;
    bool has_given_rows = false;
};

Execution::Execution(const PhysicalQuery& query, const Resources& resources, const LastStep* last_step)
    : state_(std::make_unique<State>(query, resources, last_step)) {}

Execution::~Execution() = default;

Batch* Execution::next() {
    Batch* batch = state_->read([](Gather& rows) { return rows.next(); });
    state_->has_given_rows = true;
    return batch;
}

void Execution::for_each(const std::function<void(Batch&)>& consume) {
    state_->read([&](Gather& rows) {
        rows.for_each([&](Batch& batch) {
            state_->has_given_rows = true;
            consume(batch);
            return true;
        });
    });
}

Environment Execution::environment() const { return state_->attempt->environment(); }

const Measurements& Execution::end() { return state_->attempt->end(); }

}  // namespace sortie::engine
