// Joins by searching the right input, which is sorted, for each left row: merge, range and as-of joins.
//
// It is the sink of the right input's pipeline, and a step of the left's. The planner puts a sort below both.
// That of the left rows is only for speed, so it is skipped if the right rows turn out to be few.

#include "executor/join/probe_step.hpp"
#include "executor/join/sweep_candidates.hpp"
#include "executor/nodes/stages.hpp"

namespace sortie::engine {
namespace {

// Searching among so many rows is about as quick as sorting for it. Each key makes a comparison dearer.
constexpr std::size_t kRowsSearchedQuickly = 64 * 1024;
constexpr std::size_t kKeyedRowsSearchedQuickly = 256;

class SweepJoinStage final : public Stage {
public:
    SweepJoinStage(const Site& site, std::function<StagePtr(bool)> make_left, StagePtr right)
        : site_(site),
          join_(site.plan, site.environment),
          make_left_(std::move(make_left)),
          right_(std::move(right)),
          store_(join_.stored_types, site.share - site.share / 4, site.workspace) {}

    std::optional<Wave> next_wave() override {
        if (right_) store_right();
        const std::optional<Wave> wave = left_ ? left_->next_wave() : std::nullopt;
        if (!wave) return {};
        return Wave{std::min(wave->workers, site_.most_workers),
                    std::min(wave->later_workers, site_.most_workers)};
    }

    Lane open(const Worker& worker) override {
        Lane lane = left_->open(worker);
        Source* source = lane.source;
        auto candidates = make_sweep_candidates(join_, store_, reach_ ? &*reach_ : nullptr,
                                                site_.share / 8 / worker.count, worker.environment.context);
        return {source, make_probe({join_}, std::move(candidates), std::move(lane), worker.environment)};
    }

    void report(MemoryReport& report) const override { store_.report(report); }

private:
    void store_right() {
        drain(std::move(right_), store_, site_.environment, site_.workspace.workers);
        store_.finish();
        if (store_.size() == 0 && drops_unmatched_left(join_.join.kind)) return;
        if (const auto& reach = site_.plan.as<physical::SweepJoin>()->reach) {
            const std::size_t column = position_of(site_.plan.inputs[1].output, reach->right);
            reach_.emplace(store_, join_.stored_layout.fields()[column], reach->is_downward, site_.share / 8,
                           site_.workspace);
        }
        left_ = make_left_(store_.is_spilled() ||
                           store_.size() >
                               (join_.key_fields.empty() ? kRowsSearchedQuickly : kKeyedRowsSearchedQuickly));
    }

    Site site_;
    JoinShape join_;
    std::function<StagePtr(bool)> make_left_;
    StagePtr right_;
    RowStore store_;
    std::optional<ReachTree> reach_;
    StagePtr left_;
};

}  // namespace

StagePtr make_sweep_join(const Site& site, std::function<StagePtr(bool is_sorted)> left, StagePtr right) {
    return std::make_unique<SweepJoinStage>(site, std::move(left), std::move(right));
}

}  // namespace sortie::engine
