#include "executor/aggregate/group_merger.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kRowsPerRange = 4096;
// Groups that so many hashes have not told apart never will be.
constexpr std::size_t kDeepestPartitions = 32;

}  // namespace

std::vector<PartitionRange> GroupMerger::ranges_of(const PartitionedRows& saved,
                                                   const QuerySettings& settings) {
    // A split must not be undone, and tests want many morsels.
    const bool keeps_apart = saved.shape().depth > 0 || settings.force_parallel;
    return saved.cut([&](RowTotals totals) {
        return !keeps_apart && totals.rows <= kRowsPerRange && totals.bytes <= kBytesPerBatch;
    });
}

GroupMerger::GroupMerger(Work& work, std::size_t share, Context& context, const Workspace& workspace)
    : work_(work),
      overflow_share_(share / 3),
      context_(context),
      workspace_(workspace),
      groups_(work.calls, HashedGroups::Input::kSavedGroups, share - overflow_share_, context,
              workspace.context),
      reader_(work.calls.saved_types, share, workspace.context, workspace) {}

std::optional<std::size_t> GroupMerger::take_morsel() {
    const std::optional<std::size_t> morsel = work_.morsels.take();
    if (morsel) pending_.push_back({work_.saved, work_.ranges[*morsel]});
    return morsel;
}

Batch* GroupMerger::next() {
    while (true) {
        workspace_.interrupt.check();
        if (Batch* batch = groups_.next_results()) return batch;
        if (pending_.empty()) return nullptr;
        current_ = std::move(pending_.back());
        pending_.pop_back();
        merge(current_);
    }
}

void GroupMerger::merge(const Part& part) {
    const std::size_t depth = part.saved->shape().depth + 1;
    groups_.clear(depth);
    PieceCursor cursor(*part.saved, part.range, workspace_.settings);
    reader_.read_from(cursor);
    std::shared_ptr<PartitionedRows> overflow;
    while (Batch* batch = reader_.next_of_any_piece()) {
        groups_.start(*batch);
        for (std::size_t begin = 0, end = 0; begin < batch->size(); begin = end) {
            end = groups_.end_of_slice(begin);
            if (depth < kDeepestPartitions && !groups_.has_room(begin, end)) {
                if (!overflow) overflow = make_overflow(depth);
                groups_.move_to(*overflow, 0);
            }
            groups_.add(begin, end);
        }
    }
    if (!overflow) return;

    groups_.move_to(*overflow, 0);
    overflow->finish();
    overflow->spill();
    work_.spilled_bytes += overflow->spilled_bytes();
    for (const PartitionRange range : ranges_of(*overflow, workspace_.settings))
        pending_.push_back({overflow, range});
}

std::shared_ptr<PartitionedRows> GroupMerger::make_overflow(std::size_t depth) const {
    const PartitionedRows::Shape shape{
        .partitions = PartitionedRows::fan_out(overflow_share_, 1), .share = overflow_share_, .depth = depth};
    return std::make_shared<PartitionedRows>(work_.calls.saved_types, shape, context_, workspace_);
}

}  // namespace sortie::engine
