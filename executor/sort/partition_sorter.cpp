#include "executor/sort/partition_sorter.hpp"

#include "executor/hash/hashed_keys.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kRowsOfLargePartition = 8192;  // from here on, sorting it leaves the cache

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
      key_columns_(task_.leading_columns(task_.keys.size())),
      first_row_(context),
      output_(task_.input, workspace.context) {
    for (const RowOrder::Key& key : order_.keys()) key_fields_.push_back(key.field);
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
    const std::size_t count = rows_.totals(range).rows;
    // A large partition is usually one large group. If that needs no order inside, it need not be held.
    streams_first_group_ =
        has_no_order_ && count > (workspace_.settings.force_parallel ? 2 : kRowsOfLargePartition);
    first_row_.clear();
    if (sorter_) return sorter_->reset();
    if (count > pointers_.capacity()) pointers_.release();
    pointers_.clear();
    pointers_.reserve(count);
}

Batch* PartitionSorter::next() {
    workspace_.interrupt.check();
    while (cursor_) {
        Batch* batch = reader_.next_of_any_piece();
        if (batch == nullptr) {
            cursor_.reset();
            sort_held();
        } else if (streams_first_group_) {
            std::array<RowIndex, kBatchRows> buffer;
            const Selection others = stream_first_group(*batch, buffer.data());
            if (others.empty()) return batch;
            hold(*batch, others);
            if (output_.size() > 0) return &output_;
        } else {
            hold(*batch, all_rows(batch->size()));
        }
    }
    if (sorter_) return sorter_->next();
    return unread_.take(rows_.packer(), output_) ? &output_ : nullptr;
}

Selection PartitionSorter::stream_first_group(Batch& batch, RowIndex* others) {
    const RowPointer first = batch.rows().front();
    if (first_row_.empty()) first_row_.append({first, rows_.packer().layout().size_of(first)});
    std::array<RowPointer, kBatchRows> models;
    std::fill_n(models.begin(), batch.size(), first_row_.data());
    std::array<bool, kBatchRows> differs;
    if (!compare_keys(batch.columns_at(key_columns_), key_fields_, all_rows(batch.size()), models.data(),
                      differs.data()))
        return {};

    std::array<RowIndex, kBatchRows> same;
    const auto [others_end, same_end] =
        std::partition_copy(all_rows(0).data(), all_rows(0).data() + batch.size(), others, same.data(),
                            [&](RowIndex row) { return differs[row]; });
    output_.select(batch, {same.data(), same_end});
    return {others, others_end};
}

void PartitionSorter::hold(Batch& batch, Selection rows) {
    if (sorter_) return sorter_->add(batch, rows);
    if (rows.size() == batch.size()) return pointers_.append(batch.rows());
    for (const RowIndex row : rows) pointers_.push_back(batch.rows()[row]);
}

void PartitionSorter::sort_held() {
    if (sorter_) return sorter_->finish();
    sort_rows(pointers_.span(), order_, context_, workspace_.whole_crew());
    unread_ = {pointers_.span()};
}

void PartitionSorter::report(MemoryReport& report) const {
    if (sorter_) sorter_->report(report);
}

}  // namespace sortie::engine
