// Aggregates groups that arrive in any order.
//
//   rows -> a worker's own table -+-> partition 7 -> merge -> results
//                                 |
//   rows -> a worker's own table -+-> partition 8 -> merge -> results
//
// A table that is full, or that finds few rows sharing a group, moves its groups to the partitions; in the
// second case the next rows go straight there. But a full table stays for as long as more rows find their
// group in it than did while it filled, and only the others go past.
//
// The partitions spill if they must. Each holds all there is of its groups, so they are the morsels of the
// next pipeline. A lone table that never filled needs no merge.
#include "executor/aggregate/group_merger.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/pipeline/drain.hpp"

namespace sortie::engine {
namespace {

// A table is judged when it has this many groups, and again at each doubling.
constexpr std::size_t kFirstTrialGroups = 32 * 1024;
// With fewer hits than one in this many rows by then, there are over a million groups.
constexpr std::size_t kRowsPerRareHit = 64;
// For each group of a table that did not pay, this many rows go past before the next trial.
constexpr std::size_t kRowsPassedPerGroup = 32;
constexpr double kRowsPerExpectedGroup = 8;
// Searching a full table for fewer hits costs more than they save.
constexpr double kLeastHitRate = 0.25;

/// The results of a table that needs no merge.
class LoneTableReader final : public OneMorselSource {
public:
    LoneTableReader(HashedGroups& groups, const Interrupt& interrupt)
        : groups_(groups), interrupt_(interrupt) {}

    Batch* next() override {
        interrupt_.check();
        return groups_.next_results();
    }

private:
    HashedGroups& groups_;
    const Interrupt& interrupt_;
};

class HashAggregateStage final : public SingleWaveStage, private Sink {
public:
    HashAggregateStage(const Site& site, StagePtr input)
        : site_(site),
          input_(std::move(input)),
          context_(&site.workspace.context),
          calls_(site.plan, site.environment) {}

    Lane open(const Worker& worker) override {
        if (!work_.saved) return lane_of<LoneTableReader>(parts_[0].groups, site_.workspace.interrupt);
        const std::size_t left = work_.saved->is_spilled() ? site_.share : site_.share - saved_share();
        return lane_of<GroupMerger>(work_, left / worker.count, context_, site_.workspace);
    }

    void report(MemoryReport& report) const override {
        report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
        report.spilled_bytes += work_.spilled_bytes + (work_.saved ? work_.saved->spilled_bytes() : 0);
    }

private:
    struct alignas(64) Part {
        Part(const HashedCalls& calls, std::size_t share, Context& context, Context& batches,
             std::size_t trial)
            : groups(calls, HashedGroups::Input::kRows, share, context, batches), trial_groups(trial) {}

        HashedGroups groups;
        std::size_t trial_groups;
        /// Since the table was last empty.
        std::size_t rows_added = 0;
        std::size_t rows_to_pass = 0;
        /// How many hits a full table may still fall short by.
        double credit = kBatchRows;
    };

    std::size_t saved_share() const { return site_.share / 8 * 3; }

    std::size_t start() override {
        drain(std::move(input_), *this, site_.environment, site_.workspace.workers);
        if (!work_.saved && parts_[0].groups.granted_bytes() <= site_.share) return 1;
        if (!work_.saved) start_partitions();

        std::size_t groups = 0;
        for (const Part& part : parts_) groups += part.groups.size();
        site_.workspace.crew(parts_.size())
            .for_rows(4 * groups)
            .for_each(parts_.size(),
                      [&](std::size_t worker) { parts_[worker].groups.move_to(*work_.saved, worker); });
        parts_.clear();
        work_.saved->finish();
        work_.ranges = GroupMerger::ranges_of(*work_.saved, site_.workspace.settings);
        work_.morsels.restart(work_.ranges.size());
        constexpr double kMergeWork = 256;  // merging a group takes as long as scanning so many bytes
        return site_.workers_for(work_.saved->totals(work_.saved->all()).rows, kMergeWork);
    }

    void prepare(std::size_t workers) override {
        // Keys that come in turn look all different at first, so the planner's word counts for something.
        const Estimate& estimate = site_.plan.estimate;
        const bool expects_repeats =
            estimate.rows * kRowsPerExpectedGroup < site_.plan.inputs[0].estimate.rows;
        const std::size_t trial =
            std::max(kFirstTrialGroups, expects_repeats ? static_cast<std::size_t>(2 * estimate.rows) : 0);
        while (parts_.size() < workers)
            parts_.emplace_back(calls_, (site_.filling_share - saved_share()) / workers, context_,
                                site_.workspace.context, trial);
        if (workers > 1) start_partitions();
    }

    void start_partitions() {
        const PartitionedRows::Shape shape{PartitionedRows::fan_out(saved_share(), parts_.size()),
                                           parts_.size(), saved_share()};
        work_.saved = std::make_shared<PartitionedRows>(calls_.saved_types, shape, context_, site_.workspace);
    }

    void add(Batch& batch, std::size_t worker, std::size_t /*morsel*/) override {
        Part& part = parts_[worker];
        part.groups.start(batch);
        for (std::size_t begin = 0, end = 0; begin < batch.size(); begin = end) {
            end = part.groups.end_of_slice(begin);
            const bool is_full = part.rows_to_pass == 0 && !part.groups.has_room(begin, end);
            if (is_full && part.credit >= 0 && part.groups.can_stay_full(end)) {
                add_to_full_table(part, worker, begin, end);
                continue;
            }
            if (part.rows_to_pass == 0) judge(part, worker, is_full);
            if (part.rows_to_pass > 0) {
                part.groups.pass_to(*work_.saved, worker, begin, end);
                part.rows_to_pass -= std::min(part.rows_to_pass, end - begin);
            } else {
                part.groups.add(begin, end);
                part.rows_added += end - begin;
            }
        }
        if (!work_.saved && site_.workspace.settings.must_spill(part.groups.size()))
            empty_table(part, worker);
    }

    void add_to_full_table(Part& part, std::size_t worker, std::size_t begin, std::size_t end) {
        if (!work_.saved) start_partitions();
        const auto hits = static_cast<double>(part.groups.pass_to(*work_.saved, worker, begin, end));
        const double while_filling =
            1 - static_cast<double>(part.groups.size()) / static_cast<double>(part.rows_added);
        const double wanted = std::max(while_filling, kLeastHitRate) * static_cast<double>(end - begin);
        part.credit = std::min<double>(part.credit + hits - wanted, kBatchRows);
    }

    /// Empties the table if it has no room for more rows, or is not worth them.
    void judge(Part& part, std::size_t worker, bool is_full) {
        const std::size_t groups = part.groups.size();
        const std::size_t hits = part.rows_added - groups;
        const bool is_on_trial = groups >= part.trial_groups;
        if (is_on_trial) part.trial_groups *= 2;
        const bool has_not_paid =
            is_full ? hits < groups / 2 : is_on_trial && hits < groups / kRowsPerRareHit;
        if (is_full || has_not_paid) empty_table(part, worker);
        if (has_not_paid) part.rows_to_pass = groups * kRowsPassedPerGroup;
    }

    void empty_table(Part& part, std::size_t worker) {
        if (!work_.saved) start_partitions();
        part.groups.move_to(*work_.saved, worker);
        part.rows_added = 0;
        part.credit = kBatchRows;
    }

    Site site_;
    StagePtr input_;
    Context context_;
    HashedCalls calls_;
    std::deque<Part> parts_;
    GroupMerger::Work work_{calls_};
};

}  // namespace

StagePtr make_hash_aggregate(const Site& site, StagePtr input) {
    return std::make_unique<HashAggregateStage>(site, std::move(input));
}

}  // namespace sortie::engine
