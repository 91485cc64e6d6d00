// Aggregates input whose groups arrive one after another. With no grouping columns there is one group.

#include "executor/aggregate/group_calls.hpp"
#include "executor/nodes/stages.hpp"
#include "planner/plan/traversal.hpp"
#include "types/arena_copy.hpp"

namespace sortie::engine {
namespace {

class SortedAggregateOperator final : public Operator {
public:
    SortedAggregateOperator(const Site& site, OperatorPtr input, const Worker& worker)
        : input_(std::move(input)),
          key_columns_(positions_of(site.plan.inputs[0].output, site.plan.as<Aggregate>()->groups)),
          boundaries_(key_columns_),
          calls_(site.plan, site.share / worker.count, 1, worker.environment, site.workspace),
          arena_(&site.workspace.context, kArenaBlocks),
          output_(site.output_types(), site.workspace.context) {}

    Batch* next() override {
        const bool is_first = std::exchange(is_first_, false);
        if (is_first) read_batch();
        const bool owes_empty_group = is_first && key_columns_.empty();
        if (batch_ == nullptr && !owes_empty_group) {
            is_first_ = !key_columns_.empty();  // there may be another morsel
            return nullptr;
        }

        const std::size_t most = key_columns_.empty() ? 1 : rows_per_batch(output_.column_count());
        arena_.reset();
        for (std::size_t i = 0; i < output_.column_count(); ++i) output_.fill(i).reset(most);
        std::size_t row = 0;
        do {
            if (batch_ != nullptr) read_group(row);
            calls_.finish(output_, row++, arena_);
        } while (batch_ != nullptr && row < most && arena_.bytes() < kBytesPerBatch);
        output_.set_filled(row);
        return &output_;
    }

    void report(MemoryReport& report) const override { calls_.report(report); }

private:
    void read_batch() {
        batch_ = input_->next();
        if (batch_ == nullptr) return;
        starts_ = boundaries_.starts(*batch_);
        calls_.start(*batch_);
    }

    /// Reads from the first of starts_ to the next.
    void read_group(std::size_t row) {
        std::size_t begin = starts_.front();
        starts_ = starts_.subspan(1);
        for (std::size_t i = 0; i < key_columns_.size(); ++i) {
            set_copy(output_.fill(i), row, batch_->column(key_columns_[i]), begin, arena_);
        }
        const bool is_whole = !starts_.empty();
        while (starts_.empty()) {
            calls_.add(std::exchange(begin, 0), batch_->size(), false);
            read_batch();
            if (batch_ == nullptr) return;
        }
        calls_.add(begin, starts_.front(), is_whole);
    }

    OperatorPtr input_;
    std::vector<std::size_t> key_columns_;
    GroupBoundaries boundaries_;
    GroupCalls calls_;
    GenerationContext arena_;
    Batch output_;
    bool is_first_ = true;
    Batch* batch_ = nullptr;
    /// Where the groups not yet read begin in the batch.
    Selection starts_;
};

}  // namespace

StagePtr make_sorted_aggregate(const Site& site, StagePtr input) {
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker& worker) {
        return std::make_unique<SortedAggregateOperator>(site, std::move(rows), worker);
    });
}

}  // namespace sortie::engine
