// A sort for a reader that needs each group's rows together and in order, but does not care in which
// order the groups come: an ordered aggregate, or a window with PARTITION BY.
//
//   rows -+-> partition 7 -> sort -> aggregate ...
//         |
//   rows -+-> partition 8 -> sort -> aggregate ...
//
// Rows are first dealt into partitions by the hash of their group. A partition is small enough to
// sort in cache, needs no merge if it was spilled, and shares no group with another, so it is a morsel.
#include "executor/hash/hashed_keys.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/pipeline/drain.hpp"
#include "executor/sort/partition_sorter.hpp"
#include "planner/physical/node_traits.hpp"

namespace sortie::engine {
namespace {

class GroupedSortStage final : public SingleWaveStage, private Sink {
public:
    GroupedSortStage(const Site& site, StagePtr input, Progress& progress)
        : site_(site),
          task_(sort_task(site, {})),
          group_columns_(task_.leading_columns(site.plan.as<physical::GroupedSort>()->group_keys)),
          input_(std::move(input)),
          progress_(progress),
          context_(&site.workspace.context) {}

    Lane open(const Worker& worker) override { return lane_of<Reader>(*this, worker.count); }

    void report(MemoryReport& report) const override {
        if (!rows_) return;
        rows_->report(report);
        report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
        report.partitions = rows_->shape().partitions;
        report.threads = rows_->shape().writers;
        report.sorts += !rows_->is_spilled();
    }

private:
    class Reader final : public Source {
    public:
        Reader(GroupedSortStage& sort, std::size_t workers)
            : sort_(sort),
              sorter_(*sort.rows_, task_for(sort.task_, workers),
                      sort.group_columns_.size() == sort.task_.keys.size(), sort.context_,
                      sort.site_.workspace) {}

        std::optional<std::size_t> take_morsel() override {
            const std::optional<std::size_t> morsel = sort_.morsels_.take();
            if (morsel) sorter_.open(sort_.ranges_[*morsel]);
            return morsel;
        }

        Batch* next() override {
            sort_.progress_.update(sort_.site_.plan, [&] { return sort_.morsels_.progress(); });
            return sorter_.next();
        }

        void report(MemoryReport& report) const override { sorter_.report(report); }

    private:
        static SortTask task_for(SortTask task, std::size_t workers) {
            task.share /= workers;
            return task;
        }

        GroupedSortStage& sort_;
        PartitionSorter sorter_;
    };

    std::size_t start() override {
        drain(std::move(input_), *this, site_.environment, site_.workspace.workers);
        rows_->finish();
        ranges_ = rows_->cut([](RowTotals) { return false; });
        morsels_.restart(ranges_.size());
        const RowTotals all = rows_->totals(rows_->all());
        constexpr double kSortWork = 256;  // sorting a row takes as long as scanning so many bytes
        const std::size_t workers = site_.workers_for(all.rows, kSortWork);
        if (!rows_->is_spilled() && !rows_->reserve(array_bytes(workers))) rows_->spill();
        return workers;
    }

    /// At worst, the workers have the largest partitions at the same time.
    std::size_t array_bytes(std::size_t workers) const {
        std::vector<std::size_t> rows;
        rows.reserve(ranges_.size());
        for (const PartitionRange range : ranges_) rows.push_back(rows_->totals(range).rows);
        std::ranges::sort(rows, std::greater());
        rows.resize(workers);
        const std::size_t bytes = std::reduce(rows.begin(), rows.end()) * kArrayBytesPerSortedRow;
        return bytes + bytes / 8;
    }

    void prepare(std::size_t workers) override {
        const double expected = std::max(source_bytes(site_.plan.inputs[0]), source_bytes(site_.plan));
        const auto bytes = static_cast<std::size_t>(std::min(expected, static_cast<double>(site_.share)));
        rows_.emplace(task_.input,
                      PartitionedRows::Shape{.partitions = PartitionedRows::fan_out(bytes, workers),
                                             .writers = workers,
                                             .share = site_.share,
                                             .blocks = task_.memory.blocks},
                      context_, site_.workspace);
    }

    void add(Batch& batch, std::size_t worker, std::size_t /*morsel*/) override {
        HashedKeys keys;
        keys.assign(batch, group_columns_, all_rows(batch.size()), 0);
        rows_->add(worker, batch, all_rows(batch.size()), keys.hashes());
    }

    Site site_;
    SortTask task_;
    std::vector<std::size_t> group_columns_;
    StagePtr input_;
    Progress& progress_;
    Context context_;
    std::optional<PartitionedRows> rows_;
    std::vector<PartitionRange> ranges_;
    MorselCounter morsels_;
};

}  // namespace

StagePtr make_grouped_sort(const Site& site, StagePtr input, Progress& progress) {
    return std::make_unique<GroupedSortStage>(site, std::move(input), progress);
}

}  // namespace sortie::engine
