#include "executor/recursion/seen_rows.hpp"

#include <numeric>

#include "executor/sort/gallop.hpp"
#include "executor/sort/group_boundaries.hpp"
#include "executor/spill/store_scan.hpp"

namespace sortie::engine {
namespace {

SortTask sort_by_all(std::span<const Type> types, std::size_t share) {
    SortTask task{
        .input = {types.begin(), types.end()}, .columns = first_positions(types.size()), .share = share};
    for (const std::size_t column : task.columns) task.keys.push_back({column, {}});
    return task;
}

}  // namespace

SeenRows::SeenRows(std::span<const Type> types, std::size_t share, const Workspace& workspace)
    : types_(types.begin(), types.end()),
      workspace_(workspace),
      run_share_(share / 32),
      packer_(types),
      order_(packer_.layout(), sort_by_all(types, 0).keys),
      context_(&workspace.context),
      allowance_(context_.budget(), share / 2),
      table_(types, first_positions(types.size()), 0, context_, allowance_.cap()),
      sorter_(sort_by_all(types, std::max(share / 4, Allowance::kMinimum)), workspace.context, workspace) {}

bool SeenRows::has_room_for(Batch& batch) {
    RowSizes sizes;
    packer_.measure(batch, all_rows(batch.size()), sizes.data());
    const std::size_t bytes = std::accumulate(sizes.begin(), sizes.begin() + batch.size(), std::size_t{0});
    return allowance_.covers(table_.bytes_to_add(batch.size()) + bytes) &&
           !workspace_.settings.must_spill(table_.groups().size());
}

void SeenRows::add(Batch& batch, std::size_t /*worker*/, std::size_t /*morsel*/) {
    const std::lock_guard lock(mutex_);
    is_full_ = is_full_ || !has_room_for(batch);
    std::array<GroupTable::Group, kBatchRows> groups;
    std::array<RowIndex, kBatchRows> unseen;
    table_.find(batch, all_rows(batch.size()), groups.data());
    const Selection rows(unseen.data(),
                         std::ranges::copy_if(all_rows(batch.size()), unseen.data(), [&](RowIndex row) {
                             return groups[row] == nullptr;
                         }).out);
    if (rows.empty()) return;
    if (is_full_) return sorter_.add(batch, rows);

    std::array<RowPointer, kBatchRows> keys;
    const std::span<const GroupTable::Group> added = table_.find_or_add(batch, rows, groups.data());
    std::ranges::transform(added, keys.begin(),
                           [&](GroupTable::Group group) { return table_.keys_of(group); });
    Batch fresh(types_, workspace_.context);
    packer_.present({keys.data(), added.size()}, fresh);
    fresh_->add(fresh, all_rows(added.size()));
}

void SeenRows::finish() {
    if (!is_full_) return;
    add_run();
    merge_runs();
}

SeenRows::Run& SeenRows::new_run() { return runs_.emplace_front(types_, run_share_, workspace_); }

void SeenRows::add_run() {
    Run& run = new_run();
    GroupBoundaries repeats(first_positions(types_.size()));
    Array<std::byte> packed(workspace_.context);
    sorter_.finish();
    while (Batch* batch = sorter_.next()) {
        std::array<RowIndex, kBatchRows> unseen;
        const auto is_unseen = [&](const RowIndex& row) {
            if (batch->layout() != nullptr) return !is_in_a_run(batch->rows()[row]);
            // A sort of one number has no rows.
            auto size = static_cast<std::uint32_t>(packer_.layout().fixed_bytes());
            packed.resize(size);
            packer_.pack(*batch, {&row, 1}, &size, std::array{packed.data()}.data());
            return !is_in_a_run(packed.data());
        };
        const Selection rows(unseen.data(),
                             std::ranges::copy_if(repeats.starts(*batch), unseen.data(), is_unseen).out);
        run.rows.add(*batch, rows);
        fresh_->add(*batch, rows);
    }
    run.rows.finish();
    sorter_.reset();
}

bool SeenRows::is_in_a_run(RowPointer row) {
    // The first is still being written.
    return std::any_of(std::next(runs_.begin()), runs_.end(), [&](Run& run) {
        const auto order_at = [&](std::size_t at) { return order_.compare_rows(run.cursor.row(at), row); };
        run.position =
            gallop({0, run.rows.size()}, run.position, [&](std::size_t at) { return order_at(at) < 0; });
        return run.position < run.rows.size() && order_at(run.position) == 0;
    });
}

void SeenRows::merge_runs() {
    auto end = std::next(runs_.begin());
    for (std::size_t rows = runs_.front().rows.size(); end != runs_.end() && end->rows.size() <= 2 * rows;
         ++end)
        rows += end->rows.size();
    if (end == std::next(runs_.begin())) return;

    for (; runs_.begin() != end; runs_.pop_front()) {
        const RowStore& rows = runs_.front().rows;
        StoreReader reader(rows, workspace_.context);
        reader.open({0, rows.size()});
        for (Batch* batch = nullptr; (batch = reader.next()) != nullptr; workspace_.interrupt.check())
            sorter_.add(*batch, all_rows(batch->size()));
        rows.report(merged_runs_);
    }
    Run& run = new_run();
    sorter_.finish();
    while (Batch* batch = sorter_.next()) run.rows.add(*batch, all_rows(batch->size()));
    run.rows.finish();
    sorter_.reset();
}

void SeenRows::report(MemoryReport& report) const {
    report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
    report.spilled_bytes += merged_runs_.spilled_bytes;
    sorter_.report(report);
    for (const Run& run : runs_) run.rows.report(report);
}

}  // namespace sortie::engine
