// Joins by putting the right input into a table and looking up each left row. A join with no keys is the
// same thing with one chain, which makes it a nested loop.
//
// It is the sink of the right input's pipeline, and a step of the left's. The right rows that are output
// alone come as one more wave. If the right input does not fit, each table's worth is such a pair of waves.
#include "executor/join/probe_step.hpp"
#include "executor/join/spilled_join.hpp"
#include "executor/nodes/stages.hpp"

namespace sortie::engine {
namespace {

class HashJoinStage final : public Stage {
public:
    HashJoinStage(const Site& site, StagePtr left, StagePtr right,
                  std::vector<std::shared_ptr<KeyFilter>> filters)
        : site_(site),
          join_(site.plan, site.environment),
          context_(&site.workspace.context),
          maker_(join_, site_, context_),
          left_(std::move(left)),
          right_(std::move(right)),
          filters_(std::move(filters)) {}

    std::optional<Wave> next_wave() override {
        if (right_) build();
        do {
            std::optional<Wave> wave = rows_ ? rows_->next_wave() : std::nullopt;
            if (!wave) continue;
            if (spilled_) wave->later_workers = site_.most_workers;
            return wave;
        } while (advance());
        return {};
    }

    Lane open(const Worker& worker) override {
        Lane lane = rows_->open(worker);
        Source* source = lane.source;
        if (!table_) return {source, make_right_rows(join_, std::move(lane.top), worker.environment)};
        const ProbeTask task{join_, *table_, right_facts_, memory_ ? &*memory_ : nullptr, is_last_table_};
        return {source, make_probe(task, std::move(lane), worker.environment)};
    }

    void report(MemoryReport& report) const override {
        report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
        report.spilled_bytes += maker_.spilled_bytes();
    }

private:
    void build() {
        const std::size_t partitions = join_.join.expects_to_spill ? maker_.fan_out() : 1;
        std::shared_ptr<JoinRows> right =
            maker_.collect(std::move(right_), JoinRows::Side::kRight, partitions, 0);
        right_facts_ = right->facts();
        for (std::size_t key = 0; key < filters_.size(); ++key) {
            if (filters_[key]) filters_[key]->learn(*right, join_, key, site_.workspace);
        }
        if (right->rows().is_spilled()) {
            spilled_.emplace(join_, std::move(right), std::move(left_), maker_, site_);
        } else {
            start_table(std::move(right), std::move(left_));
        }
    }

    void start_table(std::shared_ptr<JoinRows> right, StagePtr left) {
        stored_ = std::move(right);
        table_.emplace(join_, *stored_, context_, site_.workspace);
        const bool needs_left =
            !table_->is_empty() || (join_.keeps_left && join_.join.kind != JoinKind::kSemi) || memory_;
        if (needs_left) rows_ = std::move(left);
    }

    /// Moves on from rows that have ended. False if nothing follows them.
    bool advance() {
        rows_.reset();
        const bool has_probed = table_.has_value();
        table_.reset();
        if (has_probed && join_.keeps_right) {
            rows_ = std::make_unique<PartitionScan>(stored_->rows(), stored_->rows().all(), site_);
            return true;
        }
        stored_.reset();
        if (is_last_table_) memory_.reset();

        std::optional<SpilledJoin::Tableful> next = spilled_ ? spilled_->next() : std::nullopt;
        if (!next) return false;
        is_last_table_ = next->is_last;
        if (next->is_first && !next->is_last && join_.keeps_left)
            memory_.emplace(next->left.totals(next->left_range).rows, context_);
        start_table(std::move(next->right),
                    std::make_unique<PartitionScan>(next->left, next->left_range, site_));
        return true;
    }

    Site site_;
    JoinShape join_;
    Context context_;
    JoinRowsMaker maker_;
    StagePtr left_;
    StagePtr right_;
    std::vector<std::shared_ptr<KeyFilter>> filters_;
    KeyFacts right_facts_;
    std::optional<SpilledJoin> spilled_;

    std::shared_ptr<JoinRows> stored_;
    std::optional<JoinTable> table_;
    std::optional<MatchMemory> memory_;
    bool is_last_table_ = true;
    /// While there is a table, the left rows for it. Afterwards, its own.
    StagePtr rows_;
};

}  // namespace

StagePtr make_hash_join(const Site& site, StagePtr left, StagePtr right,
                        std::vector<std::shared_ptr<KeyFilter>> filters) {
    return std::make_unique<HashJoinStage>(site, std::move(left), std::move(right), std::move(filters));
}

}  // namespace sortie::engine
