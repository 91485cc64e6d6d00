#include "executor/sort/sorter.hpp"
#include "executor/sort/word_select.hpp"
#include "memory/prefetch.hpp"

namespace sortie::engine {

Sorter::Sorter(SortTask task, Context& parent, Runtime& runtime)
    : task_(std::move(task)),
      crew_(runtime.crew(runtime.settings.threads)),
      context_(&parent),
      packer_(task_.input, task_.columns),
      order_(packer_.layout(), task_.keys),
      all_rows_(context_),
      sorted_words_(context_),
      merge_allowance_(parent.budget(), task_.share),
      output_(packer_.types(), runtime.context) {
    for (std::size_t lane = 0; lane < task_.lanes; ++lane)
        lanes_.emplace_back(task_, packer_, order_, context_, runtime);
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

void Sorter::finish_rows() {
    for (SortLane& lane : lanes_) lane.row_buffer()->make_room_to_sort();
    std::span<RowPointer> rows = lanes_[0].row_buffer()->rows().span();
    if (lanes_.size() > 1) {
        std::vector<std::size_t> starts{0};
        for (SortLane& lane : lanes_) starts.push_back(starts.back() + lane.row_buffer()->rows().size());
        all_rows_.resize(starts.back());
        crew_.for_rows(starts.back()).for_each(lanes_.size(), [&](std::size_t lane) {
            Array<RowPointer>& own = lanes_[lane].row_buffer()->rows();
            std::copy(own.begin(), own.end(), all_rows_.data() + starts[lane]);
            own.release();
        });
        rows = all_rows_.span();
    }
    sort_rows(rows, order_, context_, crew_);
    unread_rows_ = rows;
    rows_total_ = rows.size();
    std::size_t bytes = 0;
    for (SortLane& lane : lanes_) bytes += lane.row_buffer()->row_bytes();
    if (bytes > kCachedBytes) scattered_row_bytes_ = bytes / rows.size();
}

void Sorter::finish_keys() {
    boost::container::small_vector<std::span<Word>, 4> pieces;
    std::size_t words = 0;
    std::size_t nulls = 0;
    for (SortLane& lane : lanes_) {
        pieces.push_back(lane.key_buffer()->words().span());
        words += pieces.back().size();
        nulls += lane.key_buffer()->nulls();
    }
    if (words > sorted_words_.capacity()) sorted_words_.release();
    sorted_words_.resize(words);
    sort_words({pieces.data(), pieces.size()}, sorted_words_.span(), crew_);
    unread_keys_ = {sorted_words_.span(), nulls, task_.keys[0].direction};
    rows_total_ = words + nulls;
}

void Sorter::finish_for(std::span<const std::size_t> ranks) {
    // Selection by comparing rows wins only for a rank or two.
    constexpr std::size_t kMostRanksByComparing = 2;
    KeyBuffer* keys = lanes_[0].key_buffer();
    if (has_spilled() || (keys == nullptr && ranks.size() > kMostRanksByComparing)) return finish();
    ++sorts_;
    if (keys != nullptr) {
        select_words(keys->words().span(), ranks, crew_.interrupt);
        unread_keys_ = {keys->words().span(), 0, task_.keys[0].direction};
        return;
    }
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
    unread_rows_ = rows;
}

void Sorter::start_merge() {
    sorted_words_.release();
    crew_.for_each(lanes_.size(), [&](std::size_t lane) { lanes_[lane].spill_and_release(); });
    for (SortLane& lane : lanes_) std::ranges::move(lane.runs(), std::back_inserter(runs_));

    const std::size_t largest = largest_row(runs_);
    const std::size_t memory = merge_allowance_.grow_to(RunMerger::useful_memory(runs_.size(), largest));
    const std::size_t fan_in = RunMerger::fan_in(memory - memory / 16, largest);
    // Each pass merges no more than it must, and starts with the last runs, which are the smallest.
    for (std::size_t end = runs_.size(); runs_.size() > fan_in;) {
        if (end < 2) end = runs_.size();
        const std::size_t count = std::min({fan_in, runs_.size() - fan_in + 1, end});
        end -= count;
        lanes_[0].merge(runs_, end, count, memory);
    }
    for (const Run& run : runs_) {
        merge_passes_ = std::max(merge_passes_, run.merges + 1);
        rows_total_ += run.rows.rows;
    }
    merger_.emplace(runs_, packer_.layout(), order_, lanes_[0].queue(), context_, memory, crew_.alone());
}

Batch* Sorter::next() {
    crew_.interrupt.check();
    if (!unread_keys_.words.empty() || unread_keys_.nulls > 0) {
        output_.set_filled(unread_keys_.next(output_.fill(0)));
    } else {
        if (unread_rows_.empty() && merger_) unread_rows_ = merger_->next_round();
        if (unread_rows_.empty()) return nullptr;
        const std::size_t count = std::min(unread_rows_.size(), kBatchRows);
        if (scattered_row_bytes_ > 0) {
            for (const RowPointer row : unread_rows_.first(count)) prefetch(row, scattered_row_bytes_);
        }
        packer_.present(unread_rows_.first(count), output_);
        unread_rows_ = unread_rows_.subspan(count);
    }
    rows_read_ += output_.size();
    return &output_;
}

double Sorter::progress() const {
    return rows_read_ >= rows_total_ ? 1 : static_cast<double>(rows_read_) / static_cast<double>(rows_total_);
}

void Sorter::reset(std::optional<std::size_t> bound) {
    merger_.reset();
    runs_.clear();
    merge_allowance_.shrink_to(0);
    for (SortLane& lane : lanes_) lane.reset();
    if (task_.bound && bound) task_.bound = bound;
    // Kept only while small: the next group's keys may need the room.
    if (sorted_words_.bytes() > task_.share / 16) sorted_words_.release();
    sorted_words_.clear();
    unread_keys_ = {};
    unread_rows_ = {};
    rows_total_ = rows_read_ = scattered_row_bytes_ = 0;
}

void Sorter::report(MemoryReport& report) const {
    for (const SortLane& lane : lanes_) lane.report(report);
    report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
    report.merge_passes = std::max(report.merge_passes, merge_passes_);
    report.sorts += sorts_;
    report.threads = std::max(report.threads, lanes_.size());
    report.is_top_n = task_.bound.has_value();
}

}  // namespace sortie::engine
