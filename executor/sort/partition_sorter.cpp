#include "executor/sort/partition_sorter.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kRowsOfLargePartition = 8192;  // from here on, copying it leaves the cache

}  // namespace

PartitionSorter::PartitionSorter(const PartitionedRows& rows, SortTask task, bool has_no_order,
                                 Context& context, const Workspace& workspace)
    : rows_(rows),
      task_(std::move(task)),
      has_no_order_(has_no_order),
      order_(rows.packer().layout(), task_.keys),
      context_(context),
      workspace_(workspace),
      reader_(task_.input, task_.share, context, workspace),
      pointers_(context),
      first_row_(context),
      output_(task_.input, workspace.context) {
    if (!rows.is_spilled()) return;
    const RowTotals all = rows.totals(rows.all());
    const auto count = static_cast<double>(std::max<std::size_t>(all.rows, 1));
    const SortEstimate each{count / static_cast<double>(rows.shape().partitions),
                            static_cast<double>(all.bytes) / count};
    task_.share -= task_.share / 16;  // for the reader
    task_.memory = plan_sort_memory(each, task_.share, workspace.settings);
    sorter_.emplace(task_, context, workspace);
}

void PartitionSorter::open(PartitionRange range) {
    reader_.read_from(cursor_.emplace(rows_, range, workspace_.settings));
    if (!sorter_) return;
    sorter_->reset();
    first_row_.clear();
    // A large partition is usually one large group. If that needs no order inside, it need not be held.
    streams_first_group_ = has_no_order_ && rows_.totals(range).rows > kRowsOfLargePartition;
}

Batch* PartitionSorter::next() {
    workspace_.interrupt.check();
    if (sorter_) return next_of_spilled();
    if (cursor_) sort_in_place(rows_.totals(cursor_->range()).rows);
    return unread_.take(rows_.packer(), output_) ? &output_ : nullptr;
}

void PartitionSorter::sort_in_place(std::size_t count) {
    if (count > pointers_.capacity()) pointers_.release();
    pointers_.clear();
    pointers_.reserve(count);
    while (Batch* batch = reader_.next_of_any_piece()) pointers_.append(batch->rows());
    cursor_.reset();
    sort_rows(pointers_.span(), order_, context_, workspace_.whole_crew());
    unread_ = {pointers_.span()};
}

Batch* PartitionSorter::next_of_spilled() {
    while (cursor_) {
        if (Batch* batch = reader_.next_of_any_piece()) {
            if (sort_all_but_streamed(*batch)) return &output_;
        } else {
            cursor_.reset();
            sorter_->finish();
        }
    }
    return sorter_->next();
}

/// Returns whether there are streamed rows, which it leaves in the output.
bool PartitionSorter::sort_all_but_streamed(Batch& batch) {
    const std::span<const RowPointer> rows = batch.rows();
    if (!streams_first_group_) {
        sorter_->add(batch, all_rows(rows.size()));
        return false;
    }
    if (first_row_.empty()) first_row_.append({rows[0], rows_.packer().layout().size_of(rows[0])});
    std::array<RowIndex, kBatchRows> others;
    RowIndex* other = others.data();
    pointers_.resize(rows.size());
    RowPointer* streamed = pointers_.data();
    for (const RowIndex row : all_rows(rows.size())) {
        if (order_.compare_rows(rows[row], first_row_.data()) == 0) {
            *streamed++ = rows[row];
        } else {
            *other++ = row;
        }
    }
    sorter_->add(batch, {others.data(), other});
    rows_.packer().present({pointers_.data(), streamed}, output_);
    return output_.size() > 0;
}

void PartitionSorter::report(MemoryReport& report) const {
    if (sorter_) sorter_->report(report);
}

}  // namespace sortie::engine
