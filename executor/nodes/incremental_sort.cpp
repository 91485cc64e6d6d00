// Sorts input that is already in order by the first keys, one group of equal leading keys at a time.
//
// It holds one group, not the input, and its first rows come out as soon as the first group ends.
// Small groups are collected and sorted together, by all the keys: the leading ones cost next to
// nothing, since narrowing leaves them a few bits or none.

#include "executor/nodes/stages.hpp"
#include "executor/sort/group_chunker.hpp"
#include "executor/sort/sorter.hpp"

namespace sortie::engine {
namespace {

class IncrementalSortOperator final : public Operator {
public:
    IncrementalSortOperator(const Site& site, SortTask task, OperatorPtr input)
        : chunker_(std::move(input),
                   task.leading_columns(site.plan.as<physical::IncrementalSort>()->presorted)),
          fewest_rows_(fewest_rows_to_sort(task.share, site.plan.estimate.width)),
          still_wanted_(task.bound.rows),
          sorter_(std::move(task), site.workspace.context, site.workspace) {}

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

StagePtr make_incremental_sort(const Site& site, SortBound bound, StagePtr input) {
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker& worker) {
        SortTask task = sort_task(site, bound);
        task.share /= worker.count;
        return std::make_unique<IncrementalSortOperator>(site, std::move(task), std::move(rows));
    });
}

}  // namespace sortie::engine
