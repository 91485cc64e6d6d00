// Sorts input that is already in order by the first keys, one group of equal leading keys at a time.
//
// It holds one group, not the input, and its first rows come out as soon as the first group ends.
// Small groups are collected and sorted together, by all the keys: the leading ones cost next to
// nothing, since narrowing leaves them a few bits or none.

#include "executor/nodes/operators.hpp"
#include "executor/sort/group_chunker.hpp"
#include "executor/sort/sorter.hpp"

namespace sortie::engine {
namespace {

constexpr double kRowsWorthASort = 256;
constexpr double kPartOfShare = 8;  // collecting small groups must not be what causes a spill

/// A chunk of small groups ends with the one that takes it past `fewest_rows`.
SortTask for_chunks_of(std::size_t fewest_rows, SortTask task) {
    const auto fewest = static_cast<double>(fewest_rows);
    if (task.expected_rows < fewest) task.expected_rows += fewest;
    return task;
}

class IncrementalSortOperator final : public Operator {
public:
    IncrementalSortOperator(const Plan& plan, SortTask task, OperatorPtr input, Runtime& runtime)
        : chunker_(std::move(input), task.leading_columns(plan.as<Sort>()->presorted)),
          fewest_rows_(static_cast<std::size_t>(std::clamp(
              static_cast<double>(task.share) / kPartOfShare / task.expected_width, 1.0, kRowsWorthASort))),
          still_wanted_(task.bound),
          sorter_(for_chunks_of(fewest_rows_, std::move(task)), runtime.context, runtime) {}

    Batch* next() override {
        if (Batch* batch = sorter_.next()) return batch;
        // A tie cannot reach into the next group, so WITH TIES stops here too.
        if (still_wanted_ == 0) return nullptr;
        sorter_.reset(still_wanted_);
        const std::size_t rows =
            chunker_.next_chunk(std::min(fewest_rows_, still_wanted_.value_or(fewest_rows_)),
                                [&](Batch& batch, Selection taken) { sorter_.add(batch, taken); });
        if (rows == 0) return nullptr;
        if (still_wanted_) *still_wanted_ -= std::min(rows, *still_wanted_);
        sorter_.finish();
        return sorter_.next();
    }

    void report(MemoryReport& report) const override { sorter_.report(report); }

private:
    GroupChunker chunker_;
    std::size_t fewest_rows_;
    std::optional<std::size_t> still_wanted_;
    Sorter sorter_;
};

}  // namespace

OperatorPtr make_incremental_sort(const Plan& plan, SortTask task, OperatorPtr input, Runtime& runtime) {
    return std::make_unique<IncrementalSortOperator>(plan, std::move(task), std::move(input), runtime);
}

}  // namespace sortie::engine
