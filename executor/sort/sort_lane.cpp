#include "executor/sort/sort_lane.hpp"

namespace sortie::engine {
namespace {

// Beyond this many runs, their descriptions would themselves be a burden; some are merged early.
constexpr std::size_t kMostRunsKept = 1024;

// A top-N sort frees its losers in no order, which a generation context could not reuse.
SortAllocator allocator_for(const SortTask& task, const QuerySettings& settings) {
    return task.bound.rows ? SortAllocator::kFreeList : settings.sort_allocator;
}

}  // namespace

SortLane::SortLane(const SortTask& task, const RowPacker& packer, const RowOrder& order, Context& parent,
                   const Workspace& workspace)
    : task_(task),
      workspace_(workspace),
      packer_(packer),
      order_(order),
      crew_(task.lanes == 1 ? workspace.whole_crew() : workspace.crew(1)),
      context_(&parent),
      space_(parent.budget(), task.share / task.lanes),
      area_(workspace.spill) {
    if (!task.bound.rows && is_key_only(packer.types(), task.keys.size())) {
        keys_.emplace(task.keys[0].direction, space_, context_, task.memory);
        return;
    }
    rows_.emplace(packer, space_, context_, task.memory, allocator_for(task, workspace.settings));
    if (task.bound.rows)
        threshold_.emplace(order, task.leading_columns(task.keys.size()), task.bound.with_ties, context_);
}

void SortLane::add(Batch& batch, Selection rows) {
    if (threshold_) rows = threshold_->contenders(batch, rows);
    if (!threshold_ || rows.empty() || rows.size() > batch.size() / 2) return keep(batch, rows);
    // The losers' other columns need never be fetched.
    if (!contenders_) contenders_.emplace(task_.input, workspace_.context);
    contenders_->select(batch, rows);
    keep(*contenders_, all_rows(rows.size()));
}

void SortLane::keep(Batch& batch, Selection rows) {
    while (!rows.empty()) {
        const std::size_t held = rows_ ? rows_->rows().size() : 0;
        const std::size_t most =
            task_.bound.rows ? rows_before_pruning(std::max(*task_.bound.rows, rows_after_bounding_)) - held
                             : rows.size();
        const Selection offered = rows.first(std::min(most, rows.size()));
        const std::size_t taken =
            keys_ ? keys_->add(batch.column(task_.columns[0]), offered) : rows_->add(batch, offered);
        rows = rows.subspan(taken);
        if (rows.empty() && runs_.empty() && workspace_.settings.must_spill(held + taken)) return spill();
        if (rows.empty()) return;

        // The buffer is full. Pruning is enough if it frees a good part.
        if (task_.bound.rows && held + taken > *task_.bound.rows) {
            sort_and_bound();
            rows = threshold_->contenders(batch, rows);
            if (taken == offered.size() || rows_after_bounding_ < (held + taken) * 7 / 8) continue;
        }
        spill();
        merge_newest_runs();
    }
}

void SortLane::sort_and_bound() {
    rows_->make_room_to_sort();
    const std::span<RowPointer> rows = rows_->rows().span();
    sort_rows(rows, order_, context_, crew_);
    if (!task_.bound.rows || rows.size() < *task_.bound.rows) return;
    const RowPointer last = rows[*task_.bound.rows - 1];
    std::size_t kept = *task_.bound.rows;
    while (task_.bound.with_ties && kept < rows.size() && order_.compare_rows(rows[kept], last) == 0) ++kept;
    threshold_->set(last);
    if (task_.first_keys != nullptr) threshold_->tell(*task_.first_keys);
    rows_->truncate(kept);
    rows_after_bounding_ = kept;
}

void SortLane::spill() {
    if (rows_) sort_and_bound();
    SpillWriter writer(area_, context_, space_.write_buffer_bytes());
    if (rows_) {
        const std::span<const RowPointer> rows = rows_->rows().span();
        crew_.alone().for_slices(rows.size(), [&](std::size_t begin, std::size_t end) {
            writer.add(rows.subspan(begin, end - begin), packer_.layout());
        });
        rows_->clear();
        rows_after_bounding_ = 0;
    } else {
        write_keys(writer);
        keys_->clear();
    }
    if (SpilledRows written = writer.finish(); written.rows > 0) {
        runs_.push_back({std::move(written)});
        ++runs_written_;
    }
}

// On disk, lone keys are ordinary rows, so that there is only one merge.
void SortLane::write_keys(SpillWriter& writer) {
    Array<Word> sorted(context_, keys_->words().size());
    sort_words(keys_->words().span(), sorted.span(), crew_);
    keys_->words().release();

    SortedKeys keys{sorted.span(), keys_->nulls(), task_.keys[0].direction};
    Vector values(packer_.types()[0], context_);
    const std::size_t width = packer_.layout().fixed_bytes();
    const Array<std::byte> packed(context_, kBatchRows * width);
    std::array<std::byte*, kBatchRows> rows;
    point_at_adjacent<std::byte>(rows, packed.data(), width);
    while (const std::size_t count = keys.next(values)) {
        crew_.interrupt.check();
        packer_.layout().encode(std::array<const Vector*, 1>{&values}, all_rows(count), rows.data());
        writer.add_adjacent(packed.data(), count, width);
    }
}

void SortLane::release_buffer() {
    if (rows_) rows_->release();
    if (keys_) keys_->words().release();
}

void SortLane::spill_and_release() {
    spill();
    release_buffer();
    space_.allowance().shrink_to(0);
}

// Merging only runs of one generation keeps the total work at n log n.
void SortLane::merge_newest_runs() {
    while (runs_.size() > kMostRunsKept) {
        const std::size_t count = RunMerger::fan_in(runs_, space_.physical_room());
        const std::size_t first = runs_.size() - count;
        if (runs_[first].merges != runs_.back().merges) return;
        release_buffer();
        merge(runs_, first, count, space_.allowance().granted(), crew_);
    }
}

void SortLane::merge(std::vector<Run>& runs, std::size_t first, std::size_t count, std::size_t memory,
                     const Crew& crew) {
    const std::span<Run> inputs = std::span(runs).subspan(first, count);
    const std::size_t buffer_bytes = BlockCache::round_down(std::min(memory / 32, 256 * kKiB));
    Run merged{{}, std::ranges::max(inputs, {}, &Run::merges).merges + 1};
    {
        SpillWriter writer(area_, context_, buffer_bytes);
        RunMerger merger(inputs, packer_.layout(), order_, workspace_.spill, context_,
                         memory - 2 * buffer_bytes, crew);
        const bool stops_early = task_.bound.rows && !task_.bound.with_ties;
        for (std::size_t written = 0; !stops_early || written < *task_.bound.rows;) {
            const std::span<const RowPointer> round = merger.next_round();
            if (round.empty()) break;
            writer.add(round, packer_.layout());
            written += round.size();
        }
        merged.rows = writer.finish();
    }
    for (const Run& run : inputs) run.rows.release();
    inputs[0] = std::move(merged);
    const auto rest = runs.begin() + static_cast<std::ptrdiff_t>(first) + 1;
    runs.erase(rest, rest + static_cast<std::ptrdiff_t>(count) - 1);
}

void SortLane::reset() {
    if (rows_) rows_->clear();
    if (keys_) keys_->clear();
    if (threshold_) threshold_->clear();
    rows_after_bounding_ = 0;
    runs_.clear();
    area_.discard();
}

void SortLane::report(MemoryReport& report) const {
    if (rows_) rows_->report(report);
    if (keys_) keys_->report(report);
    report.spilled_bytes += area_.bytes_written;
    report.runs += runs_written_;
}

}  // namespace sortie::engine
