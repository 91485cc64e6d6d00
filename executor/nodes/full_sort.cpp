// Sorts all of its input, and then deals out stretches of the result as morsels.
//
// If the steps above work on groups, a morsel ends only where its group does. A spilled sort has one round of
// its merge at a time, and the last group of a round may go on in the next. That group gets a wave of its
// own, in which one worker follows it through as many rounds as it takes.
#include "executor/nodes/stages.hpp"
#include "executor/pipeline/drain.hpp"
#include "executor/sort/sorter.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kSortedRowsPerMorsel = 4 * kBatchRows;
constexpr std::size_t kFewestColumnsToCopy = 6;     // with fewer, decoding saves less than the copy costs
constexpr std::size_t kLargeSortBytes = 32 * kMiB;  // beyond the last cache, and what the TLB reaches

class FullSortStage final : public Stage, private Sink {
public:
    FullSortStage(const Site& site, SortBound bound, StagePtr input,
                  std::shared_ptr<LearnedBounds> first_keys, Progress& progress)
        : site_(site),
          bound_(bound),
          is_one_stream_(site.most_workers == 1 || site.plan.as<physical::FullSort>()->expected_bound),
          input_(std::move(input)),
          first_keys_(std::move(first_keys)),
          progress_(progress) {}

    std::optional<Wave> next_wave() override {
        const bool is_first = input_ != nullptr;
        if (is_first) sort_input();
        if (is_one_stream_) return is_first ? std::optional(Wave()) : std::nullopt;
        if (unread_.size() == 0 && (unread_ = next_rows()).size() == 0) return {};

        std::size_t whole = unread_.size();
        if (sorter_->is_merging() && site_.pipeline.cut_keys > 0) whole = start_of_last_group();
        dealt_ = unread_.part(0, whole);
        unread_ = unread_.part(whole, unread_.size());
        rows_per_morsel_ = site_.rows_per_morsel(kSortedRowsPerMorsel, whole);
        morsels_.restart((whole + rows_per_morsel_ - 1) / rows_per_morsel_);
        // Rows that lie scattered are slow to read, and a round is not the last of its kind.
        return Wave{site_.workers_for(whole, 4 * site_.plan.estimate.width),
                    sorter_->is_merging() ? site_.most_workers : 1};
    }

    Lane open(const Worker&) override {
        return dealt_.size() > 0 ? lane_of<StretchReader>(*this) : lane_of<GroupFollower>(*this);
    }

    void report(MemoryReport& report) const override {
        if (sorter_) sorter_->report(report);
    }

private:
    class StretchReader final : public Source {
    public:
        explicit StretchReader(FullSortStage& sort)
            : sort_(sort), batch_(sort.site_.output_types(), sort.site_.workspace.context) {
            if (sort.dealt_.scattered_bytes * sort.dealt_.size() >= kLargeSortBytes &&
                batch_.column_count() >= kFewestColumnsToCopy)
                copies_.emplace(sort.site_.workspace.context);
        }

        std::optional<std::size_t> take_morsel() override {
            const std::optional<std::size_t> morsel = sort_.morsels_.take();
            if (!morsel) return {};
            const std::size_t begin =
                sort_.dealt_.next_group(*morsel * sort_.rows_per_morsel_, *sort_.groups_);
            const std::size_t end = (*morsel + 1) * sort_.rows_per_morsel_;
            unread_ =
                sort_.dealt_.part(begin, begin >= end ? begin : sort_.dealt_.next_group(end, *sort_.groups_));
            return morsel;
        }

        Batch* next() override { return sort_.take(unread_, batch_, copies_ ? &*copies_ : nullptr); }

    private:
        FullSortStage& sort_;
        SortedRows unread_;
        Batch batch_;
        std::optional<SortedRows::Copies> copies_;
    };

    /// Reads on, round after round, to the end of the first group or, for one stream, of all.
    class GroupFollower final : public OneMorselSource {
    public:
        explicit GroupFollower(FullSortStage& sort)
            : sort_(sort),
              first_row_(sort.site_.workspace.context),
              batch_(sort.sorter_->packer().types(), sort.site_.workspace.context) {
            if (sort.is_one_stream_) return;
            const RowPointer first = sort.unread_.rows.front();
            first_row_.append({first, sort.sorter_->packer().layout().size_of(first)});
        }

        Batch* next() override {
            SortedRows& rest = sort_.unread_;
            if (in_group_.size() == 0) {
                if (rest.size() == 0) rest = sort_.next_rows();
                const std::size_t end = first_row_.empty() ? rest.size() : end_of_group(rest.rows);
                in_group_ = rest.part(0, end);
                rest = rest.part(end, rest.size());
            }
            return sort_.take(in_group_, batch_);
        }

    private:
        std::size_t end_of_group(std::span<const RowPointer> rows) const {
            const auto is_in_group = [&](RowPointer row) {
                return sort_.groups_->compare_rows(row, first_row_.data()) == 0;
            };
            return static_cast<std::size_t>(std::ranges::partition_point(rows, is_in_group) - rows.begin());
        }

        FullSortStage& sort_;
        Array<std::byte> first_row_;
        SortedRows in_group_;
        Batch batch_;
    };

    void sort_input() {
        drain(std::move(input_), *this, site_.environment, site_.workspace.workers);
        sorter_->finish();
        const std::vector<KeyColumn> keys = key_columns(site_.plan.as<Sort>()->keys, site_.plan.output);
        groups_.emplace(sorter_->packer().layout(), std::span(keys).first(site_.pipeline.cut_keys));
    }

    /// Then its rows are worth packing anew, if that makes them smaller.
    bool is_large() const {
        return site_.plan.estimate.rows * site_.plan.estimate.width >= double{kLargeSortBytes} ||
               site_.workspace.settings.force_parallel;
    }

    void prepare(std::size_t workers) override {
        SortTask task = sort_task(site_, bound_);
        task.lanes = workers;
        task.first_keys = first_keys_.get();
        task.shortens_numerics = !task.bound.rows && is_large();
        sorter_.emplace(std::move(task), site_.workspace.context, site_.workspace);
    }

    void add(Batch& batch, std::size_t worker, std::size_t morsel) override {
        sorter_->add(batch, all_rows(batch.size()), worker, morsel);
    }

    /// The sorter's next rows, without those that lie outside a Limit which is the sort's to apply.
    SortedRows next_rows() {
        if (!bound_.offset) return sorter_->next_rows();
        const std::size_t last = bound_.rows.value_or(SIZE_MAX);
        while (position_ < last) {
            site_.workspace.interrupt.check();
            const SortedRows rows = sorter_->next_rows(*bound_.offset - std::min(*bound_.offset, position_));
            const std::size_t first = std::exchange(position_, position_ + rows.size());
            if (rows.size() == 0) break;
            if (position_ > *bound_.offset)
                return rows.part(std::max(*bound_.offset, first) - first, std::min(last, position_) - first);
        }
        return {};
    }

    std::size_t start_of_last_group() const {
        const std::span<const RowPointer> rows = unread_.rows;
        const auto is_earlier = [&](RowPointer row) { return groups_->compare_rows(row, rows.back()) != 0; };
        return static_cast<std::size_t>(std::ranges::partition_point(rows, is_earlier) - rows.begin());
    }

    Batch* take(SortedRows& rows, Batch& batch, SortedRows::Copies* copies = nullptr) {
        site_.workspace.interrupt.check();
        if (!rows.take(sorter_->packer(), batch, copies)) return nullptr;
        const std::size_t read = rows_read_ += batch.size();
        progress_.update(site_.plan,
                         [&] { return static_cast<double>(read) / static_cast<double>(sorter_->size()); });
        return &batch;
    }

    Site site_;
    SortBound bound_;
    bool is_one_stream_;
    StagePtr input_;
    std::shared_ptr<LearnedBounds> first_keys_;
    Progress& progress_;
    std::optional<Sorter> sorter_;
    /// Tells rows apart that may be in different morsels.
    std::optional<RowOrder> groups_;

    /// This wave's rows, and those after them that the sorter has given.
    SortedRows dealt_;
    SortedRows unread_;
    /// How many rows the sorter has given.
    std::size_t position_ = 0;
    std::size_t rows_per_morsel_ = 1;
    MorselCounter morsels_;
    std::atomic<std::size_t> rows_read_ = 0;
};

}  // namespace

SortTask sort_task(const Site& site, SortBound bound) {
    const auto& sort = *site.plan.as<physical::AnySort>();
    const bool is_top_n = sort.expected_bound && bound.rows && *bound.rows <= kLargestSortBound;
    return {.input = site.output_types(),
            .columns = first_positions(site.plan.output.size()),
            .keys = key_columns(sort.keys, site.plan.output),
            .bound = is_top_n ? bound : SortBound(),
            .memory = sort.memory,
            .share = site.share};
}

StagePtr make_full_sort(const Site& site, SortBound bound, StagePtr input,
                        std::shared_ptr<LearnedBounds> first_keys, Progress& progress) {
    return std::make_unique<FullSortStage>(site, bound, std::move(input), std::move(first_keys), progress);
}

}  // namespace sortie::engine
