// Joins by putting the right input into a table and looking up each left row. A join with no keys is the
// same thing with one chain, which makes it a nested loop.
//
// It is the sink of the right input's pipeline, and a step of the left's. The right rows that are output
// alone come as one more wave. If the right input does not fit, each table's worth is such a pair of waves.
#include "executor/join/chain_candidates.hpp"
#include "executor/join/probe_step.hpp"
#include "executor/join/spilled_join.hpp"
#include "executor/nodes/stages.hpp"

namespace sortie::engine {

/// What a recursive query may keep of a join from one iteration to the next.
struct BuiltSide {
    explicit BuiltSide(const Site& site)
        : join(site.plan, site.environment), context(&site.workspace.context) {}

    JoinShape join;
    Context context;
    KeyFacts facts;
    std::shared_ptr<JoinRows> rows;
    std::optional<JoinTable> table;
};

namespace {

std::shared_ptr<BuiltSide> built_side(const Site& site) {
    if (!site.plan.as<physical::HashJoin>()->is_kept) return std::make_shared<BuiltSide>(site);
    std::shared_ptr<BuiltSide>& kept = site.environment.recursion->joins[&site.plan];
    if (!kept || !kept->table) kept = std::make_shared<BuiltSide>(site);
    return kept;
}

class HashJoinStage final : public Stage {
public:
    HashJoinStage(const Site& site, StagePtr left, StagePtr right,
                  std::vector<std::shared_ptr<KeyFilter>> filters)
        : site_(site),
          built_(built_side(site)),
          join_(built_->join),
          maker_(join_, site_, built_->context),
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
        if (!built_->table) return {source, make_right_rows(join_, std::move(lane.top), worker.environment)};
        const ProbeTask task{join_, built_->facts, memory_ ? &*memory_ : nullptr, is_last_table_};
        return {source,
                make_probe(task, make_chain_candidates(join_, *built_->table, worker.environment.context),
                           std::move(lane), worker.environment)};
    }

    void report(MemoryReport& report) const override {
        report.peak_bytes = std::max(report.peak_bytes, built_->context.peak_bytes());
        report.spilled_bytes += maker_.spilled_bytes();
    }

private:
    bool is_kept() const { return site_.plan.as<physical::HashJoin>()->is_kept && !spilled_; }

    void build() {
        if (built_->table) {
            right_.reset();
            rows_ = std::move(left_);
            return;
        }
        const std::size_t partitions =
            site_.plan.as<physical::HashJoin>()->expects_to_spill ? maker_.fan_out() : 1;
        std::shared_ptr<JoinRows> right =
            maker_.collect(std::move(right_), JoinRows::Side::kRight, partitions, 0);
        built_->facts = right->facts();
        for (std::size_t key = 0; key < filters_.size(); ++key) {
            if (filters_[key]) filters_[key]->learn(*right, join_, key, site_.workspace);
        }
        if (right->rows().is_spilled()) {
            if (is_kept()) site_.environment.recursion->joins.erase(&site_.plan);
            spilled_.emplace(join_, std::move(right), std::move(left_), maker_, site_);
        } else {
            start_table(std::move(right), std::move(left_));
        }
    }

    void start_table(std::shared_ptr<JoinRows> right, StagePtr left) {
        built_->rows = std::move(right);
        built_->table.emplace(join_, *built_->rows, built_->context, site_.workspace);
        const bool needs_left =
            !built_->table->is_empty() || (join_.keeps_left && join_.join.kind != JoinKind::kSemi) || memory_;
        if (needs_left) rows_ = std::move(left);
    }

    /// Moves on from rows that have ended. False if nothing follows them.
    bool advance() {
        rows_.reset();
        if (is_kept()) return false;
        const bool has_probed = built_->table.has_value();
        built_->table.reset();
        if (has_probed && join_.keeps_right) {
            rows_ = std::make_unique<PartitionScan>(built_->rows->rows(), built_->rows->rows().all(), site_);
            return true;
        }
        built_->rows.reset();
        if (is_last_table_) memory_.reset();

        std::optional<SpilledJoin::Tableful> next = spilled_ ? spilled_->next() : std::nullopt;
        if (!next) return false;
        is_last_table_ = next->is_last;
        if (next->is_first && !next->is_last && join_.keeps_left)
            memory_.emplace(next->left.totals(next->left_range).rows, built_->context);
        start_table(std::move(next->right),
                    std::make_unique<PartitionScan>(next->left, next->left_range, site_));
        return true;
    }

    Site site_;
    std::shared_ptr<BuiltSide> built_;
    const JoinShape& join_;
    JoinRowsMaker maker_;
    StagePtr left_;
    StagePtr right_;
    std::vector<std::shared_ptr<KeyFilter>> filters_;
    std::optional<SpilledJoin> spilled_;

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
