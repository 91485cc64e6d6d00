#include "executor/nodes/partitioned_sort.hpp"

#include "executor/runtime/drain.hpp"
#include "executor/sort/sorter.hpp"
#include "planner/plan/divisibility.hpp"
#include "storage/buffer/page.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMemoryPerPartition = 24 * kKiB;  // less makes the pieces of a spill slow to read
constexpr std::size_t kMostSortPartitions = 1024;       // more thrash the TLB
constexpr std::size_t kRowsOfLargePartition = 8192;     // from here on, copying it leaves the cache
constexpr std::size_t kPartitionReadBytes = 64 * kKiB;

}  // namespace

class PartitionedSort::Reader final : public Operator {
public:
    Reader(std::shared_ptr<PartitionedSort> sort, bool is_first)
        : owner_(std::move(sort)),
          sort_(*owner_),
          is_first_(is_first),
          rows_(sort_.context_),
          first_row_(sort_.context_),
          output_(sort_.packer_.types(), sort_.runtime_.context) {}

    Batch* next() override {
        sort_.scatter();
        while (true) {
            sort_.runtime_.interrupt.check();
            if (Batch* batch = sorter_ ? next_of_spilled() : next_in_place()) return batch;
            const std::size_t partition = sort_.next_partition_++;
            if (partition >= sort_.partitions_) return nullptr;
            sort_.runtime_.meter.update(sort_.plan_, [&] {
                return static_cast<double>(partition + 1) / static_cast<double>(sort_.partitions_);
            });
            if (sort_.is_in_memory_) {
                sort_in_place(partition);
            } else {
                open_spilled(partition);
            }
        }
    }

    void report(MemoryReport& report) const override {
        if (sorter_) sorter_->report(report);
        // The shared context has counted every reader's memory.
        report.peak_bytes = 0;
        if (is_first_) sort_.report(report);
    }

private:
    void sort_in_place(std::size_t partition) {
        std::size_t count = 0;
        for (const Scatter& scatter : sort_.scatters_) count += scatter.rows_held(partition);
        if (count > rows_.capacity()) rows_.release();
        rows_.resize(count);
        RowPointer* next = rows_.data();
        for (const Scatter& scatter : sort_.scatters_) next = scatter.list_rows(partition, next);
        sort_rows(rows_.span(), sort_.order_, sort_.context_, sort_.runtime_.crew(sort_.task_.lanes));
        unread_ = rows_.span();
    }

    Batch* next_in_place() {
        if (unread_.empty()) return nullptr;
        sort_.packer_.present(unread_.first(std::min(unread_.size(), kBatchRows)), output_);
        unread_ = unread_.subspan(output_.size());
        return &output_;
    }

    void open_spilled(std::size_t partition) {
        if (!sorter_) start_sorter();
        sorter_->reset();
        first_row_.clear();
        std::size_t rows = 0;
        for (const Scatter& scatter : sort_.scatters_) {
            SpilledRows piece = scatter.find_spilled(partition, *queue_);
            rows += piece.rows;
            if (piece.rows > 0) unread_pieces_.push_back(std::move(piece));
        }
        // A large partition is usually one large group. If that needs no order inside, it need not be held.
        const bool has_no_order = sort_.plan_.as<Sort>()->group_keys == sort_.task_.keys.size();
        streams_first_group_ = has_no_order && rows > kRowsOfLargePartition;
    }

    Batch* next_of_spilled() {
        while (!unread_pieces_.empty()) {
            sort_.runtime_.interrupt.check();
            if (!piece_)
                piece_.emplace(unread_pieces_.back(), sort_.packer_.layout(), *queue_, sort_.context_,
                               kPartitionReadBytes, kBatchRows);
            const std::span<const RowPointer> rows = piece_->window();
            piece_->consume(rows.size());
            if (rows.empty()) {
                piece_.reset();
                unread_pieces_.pop_back();
                if (unread_pieces_.empty()) sorter_->finish();
            } else if (sort_all_but_streamed(rows)) {
                return &output_;
            }
        }
        return sorter_->next();
    }

    /// Returns whether there are streamed rows, which it leaves in the output.
    bool sort_all_but_streamed(std::span<const RowPointer> rows) {
        sort_.packer_.present(rows, output_);
        if (!streams_first_group_) {
            sorter_->add(output_, all_rows(rows.size()));
            return false;
        }
        if (first_row_.empty()) first_row_.append({rows[0], sort_.packer_.layout().size_of(rows[0])});
        std::array<RowIndex, kBatchRows> others;
        RowIndex* other = others.data();
        rows_.resize(rows.size());
        RowPointer* streamed = rows_.data();
        for (const RowIndex row : all_rows(rows.size())) {
            if (sort_.order_.compare_rows(rows[row], first_row_.data()) == 0) {
                *streamed++ = rows[row];
            } else {
                *other++ = row;
            }
        }
        sorter_->add(output_, {others.data(), other});
        sort_.packer_.present({rows_.data(), streamed}, output_);
        return output_.size() > 0;
    }

    void start_sorter() {
        SortTask task = sort_.task_;
        task.expected_rows /= std::min(sort_.plan_.estimate.groups, static_cast<double>(sort_.partitions_));
        task.share = task.share / std::exchange(task.lanes, 1) - 3 * kPartitionReadBytes;
        queue_.emplace(sort_.runtime_.spill);
        sorter_.emplace(std::move(task), sort_.context_, sort_.runtime_);
    }

    std::shared_ptr<PartitionedSort> owner_;
    PartitionedSort& sort_;
    bool is_first_;
    Array<RowPointer> rows_;
    std::span<const RowPointer> unread_;

    bool streams_first_group_ = false;
    Array<std::byte> first_row_;
    std::vector<SpilledRows> unread_pieces_;
    std::optional<IoQueue> queue_;
    std::optional<SpillReader> piece_;
    std::optional<Sorter> sorter_;
    Batch output_;
};

PartitionedSort::PartitionedSort(const Plan& plan, SortTask task, std::vector<OperatorPtr> inputs,
                                 Runtime& runtime)
    : plan_(plan),
      runtime_(runtime),
      task_(std::move(task)),
      inputs_(std::move(inputs)),
      context_(&runtime.context),
      packer_(task_.input),
      order_(packer_.layout(), task_.keys),
      arrays_allowance_(context_.budget(), task_.share) {
    const std::size_t share = task_.share / task_.lanes;
    const std::size_t table_bytes = divisible_pages(plan.inputs[0]) * kPageBytes / task_.lanes;
    partitions_ = std::min(std::min(share, table_bytes) / kMemoryPerPartition, kMostSortPartitions);
    for (std::size_t lane = 0; lane < task_.lanes; ++lane) {
        scatters_.emplace_back(packer_, task_.leading_columns(plan.as<Sort>()->group_keys), partitions_,
                               table_bytes, plan_lane_memory(task_, runtime.settings).blocks, share, context_,
                               runtime);
    }
}

void PartitionedSort::scatter() {
    if (inputs_.empty()) return;
    drain_together(inputs_, runtime_.workers,
                   [&](Batch& batch, std::size_t lane) { scatters_[lane].add(batch); });
    is_in_memory_ = can_sort_in_place();
    if (is_in_memory_) return;
    arrays_allowance_.shrink_to(0);
    runtime_.workers.run(task_.lanes, [&](std::size_t lane) { scatters_[lane].spill_and_release(); });
}

bool PartitionedSort::can_sort_in_place() {
    if (std::ranges::any_of(scatters_, &Scatter::has_spilled)) return false;
    std::vector<std::size_t> rows(partitions_);
    for (const Scatter& scatter : scatters_) {
        for (std::size_t i = 0; i < partitions_; ++i) rows[i] += scatter.rows_held(i);
    }
    // At worst, the readers have the largest partitions at the same time.
    std::ranges::sort(rows, std::greater());
    std::size_t arrays = 0;
    for (std::size_t i = 0; i < std::min(task_.lanes, partitions_); ++i)
        arrays += rows[i] * kArrayBytesPerSortedRow;
    return context_.bytes() + arrays + arrays / 8 <= task_.share && arrays_allowance_.covers(arrays);
}

OperatorPtr PartitionedSort::make_reader() {
    return std::make_unique<Reader>(shared_from_this(), readers_++ == 0);
}

void PartitionedSort::report(MemoryReport& report) const {
    for (const Scatter& scatter : scatters_) scatter.report(report);
    report.peak_bytes = context_.peak_bytes();
    report.partitions = partitions_;
    report.threads = task_.lanes;
    report.sorts += is_in_memory_;
}

}  // namespace sortie::engine
