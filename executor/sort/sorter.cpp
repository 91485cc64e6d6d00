#include "executor/sort/sorter.hpp"
#include <ranges>

#include "executor/sort/word_select.hpp"
#include "memory/prefetch.hpp"

namespace sortie::engine {
namespace {

std::vector<std::size_t> columns_to_shorten(const SortTask& task) {
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; task.shortens_numerics && i < task.columns.size(); ++i) {
        if (!contains(task.keys, i, &KeyColumn::column)) columns.push_back(i);
    }
    return columns;
}

}  // namespace

Sorter::Sorter(SortTask task, Context& parent, const Workspace& workspace)
    : task_(std::move(task)),
      crew_(workspace.whole_crew()),
      spill_(workspace.spill),
      context_(&parent),
      packer_(task_.input, task_.columns, columns_to_shorten(task_)),
      order_(packer_.layout(), task_.keys),
      all_rows_(context_),
      sorted_words_(context_),
      merge_allowance_(parent.budget(), task_.share),
      output_(packer_.types(), workspace.context) {
    for (std::size_t lane = 0; lane < task_.lanes; ++lane)
        lanes_.emplace_back(task_, packer_, order_, context_, workspace);
    while (task_.lanes > 1 && stretches_.size() < task_.lanes) stretches_.emplace_back(context_);
}

void Sorter::note_morsel(std::size_t lane, std::size_t morsel) {
    RowBuffer* buffer = lanes_[lane].row_buffer();
    Array<Stretch>& own = stretches_[lane];
    if (buffer == nullptr || (!own.empty() && own.back().morsel == morsel)) return;
    // Pruning and spilling move the rows, and then they are all one stretch.
    if (task_.bound.rows || !lanes_[lane].runs().empty()) own.clear();
    own.push_back({morsel, own.empty() ? 0 : buffer->rows().size()});
}

bool Sorter::has_spilled() {
    return std::ranges::any_of(lanes_, [](SortLane& lane) { return !lane.runs().empty(); });
}

void Sorter::finish() {
    ++sorts_;
    if (has_spilled()) {
        start_merge();
    } else if (lanes_[0].key_buffer() != nullptr) {
        finish_keys();
    } else {
        finish_rows();
    }
}

std::span<RowPointer> Sorter::collect_rows() {
    for (SortLane& lane : lanes_) lane.row_buffer()->make_room_to_sort();
    if (lanes_.size() == 1) return lanes_[0].row_buffer()->rows().span();

    struct Copy {
        std::size_t morsel;
        std::span<const RowPointer> rows;
        std::size_t target = 0;
    };
    Array<Copy> copies(context_);
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        std::span<const RowPointer> rows = lanes_[lane].row_buffer()->rows().span();
        for (const Stretch stretch : stretches_[lane].span() | std::views::reverse) {
            copies.push_back({stretch.morsel, rows.subspan(stretch.begin)});
            rows = rows.first(stretch.begin);
        }
        stretches_[lane].release();
    }
    std::ranges::sort(copies, {}, &Copy::morsel);
    std::size_t total = 0;
    for (Copy& copy : copies) copy.target = std::exchange(total, total + copy.rows.size());

    all_rows_.resize(total);
    const Crew crew = crew_.for_rows(total);
    crew.for_each(crew.threads, [&](std::size_t part) {
        for (std::size_t i = part * copies.size() / crew.threads;
             i < (part + 1) * copies.size() / crew.threads; ++i)
            std::ranges::copy(copies[i].rows, all_rows_.data() + copies[i].target);
    });
    for (SortLane& lane : lanes_) lane.row_buffer()->rows().release();
    return all_rows_.span();
}

void Sorter::finish_rows() {
    const std::span<RowPointer> rows = collect_rows();
    sort_rows(rows, order_, context_, crew_);
    rows_total_ = rows.size();

    std::size_t bytes = 0;
    for (SortLane& lane : lanes_) bytes += lane.row_buffer()->row_bytes();
    unread_ = {rows, {}, bytes > kCachedBytes ? bytes / rows.size() : 0};
}

void Sorter::finish_keys(std::optional<std::span<const std::size_t>> ranks) {
    boost::container::small_vector<std::span<Word>, 4> pieces;
    std::size_t words = 0;
    std::size_t nulls = 0;
    for (SortLane& lane : lanes_) {
        pieces.push_back(lane.key_buffer()->words().span());
        words += pieces.back().size();
        nulls += lane.key_buffer()->nulls();
    }
    rows_total_ = words + nulls;
    if (ranks && lanes_.size() == 1) {
        select_words(pieces[0], *ranks, crew_.interrupt);
        unread_ = {{}, {pieces[0], nulls, task_.keys[0].direction}};
        return;
    }

    if (words > sorted_words_.capacity()) sorted_words_.release();
    sorted_words_.resize(words);
    if (ranks) {
        select_words({pieces.data(), pieces.size()}, sorted_words_.span(), *ranks, crew_);
    } else {
        sort_words({pieces.data(), pieces.size()}, sorted_words_.span(), crew_);
    }
    unread_ = {{}, {sorted_words_.span(), nulls, task_.keys[0].direction}};
}

void Sorter::finish_for(std::span<const std::size_t> ranks) {
    // Selection by comparing rows wins only for a rank or two, and against one thread.
    constexpr std::size_t kMostRanksByComparing = 2;
    const bool has_rows = lanes_[0].key_buffer() == nullptr;
    if (has_spilled() || (has_rows && (ranks.size() > kMostRanksByComparing || lanes_.size() > 1)))
        return finish();

    ++sorts_;
    if (!has_rows) return finish_keys(ranks);
    const std::span<RowPointer> rows = lanes_[0].row_buffer()->rows().span();
    RowPointer* unplaced = rows.data();
    std::size_t compares = 0;
    for (const std::size_t rank : ranks) {
        std::nth_element(unplaced, &rows[rank], rows.data() + rows.size(), [&](RowPointer a, RowPointer b) {
            if (++compares % Crew::kRowsPerThread == 0) crew_.interrupt.check();
            return order_.compare_rows(a, b) < 0;
        });
        unplaced = &rows[rank] + 1;
    }
    unread_ = {rows};
}

void Sorter::start_merge() {
    sorted_words_.release();
    crew_.for_each(lanes_.size(), [&](std::size_t lane) { lanes_[lane].spill_and_release(); });
    for (SortLane& lane : lanes_) std::ranges::move(lane.runs(), std::back_inserter(runs_));

    const std::size_t memory = merge_allowance_.grow_to(RunMerger::useful_memory(runs_, crew_.threads));
    const std::size_t for_readers = memory - memory / 16;
    std::size_t largest_row = 0;
    for (const Run& run : runs_) largest_row = std::max(largest_row, run.rows.largest_row);
    const std::size_t beside_largest_row = for_readers - std::min(largest_row, for_readers);
    // Each pass merges no more than it must, and starts with the last runs, which are the smallest.
    for (std::size_t end = runs_.size(); RunMerger::fan_in(runs_, for_readers) < runs_.size();) {
        if (end < 2) end = runs_.size();
        const std::size_t at_last = RunMerger::fan_in(runs_, beside_largest_row);
        const std::size_t count =
            std::min(RunMerger::fan_in(std::span(runs_).first(end), for_readers), runs_.size() - at_last + 1);
        end -= count;
        lanes_[0].merge(runs_, end, count, memory, crew_);
    }
    for (const Run& run : runs_) {
        merge_passes_ = std::max(merge_passes_, run.merges + 1);
        rows_total_ += run.rows.rows;
    }
    merger_.emplace(runs_, packer_.layout(), order_, spill_, context_, memory, crew_);
}

Batch* Sorter::next() {
    crew_.interrupt.check();
    if (unread_.size() == 0) unread_ = next_rows();
    return unread_.take(packer_, output_) ? &output_ : nullptr;
}

SortedRows Sorter::next_rows(std::size_t unwanted) {
    return merger_ ? SortedRows{merger_->next_round(unwanted)} : std::exchange(unread_, {});
}

void Sorter::skip(std::size_t rows) {
    while (rows > unread_.size()) {
        rows -= unread_.size();
        unread_ = next_rows(rows);
    }
    unread_ = unread_.part(rows, unread_.size());
}

void Sorter::reset(std::optional<std::size_t> bound) {
    merger_.reset();
    runs_.clear();
    merge_allowance_.shrink_to(0);
    for (SortLane& lane : lanes_) lane.reset();
    for (Array<Stretch>& own : stretches_) own.clear();
    if (task_.bound.rows && bound) task_.bound.rows = bound;
    // Kept only while small: the next group's keys may need the room.
    if (sorted_words_.bytes() > task_.share / 16) sorted_words_.release();
    sorted_words_.clear();
    unread_ = {};
    rows_total_ = 0;
}

void Sorter::report(MemoryReport& report) const {
    for (const SortLane& lane : lanes_) lane.report(report);
    report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
    report.merge_passes = std::max(report.merge_passes, merge_passes_);
    report.sorts += sorts_;
    report.threads = std::max(report.threads, lanes_.size());
    report.is_top_n = task_.bound.rows.has_value();
}

}  // namespace sortie::engine
