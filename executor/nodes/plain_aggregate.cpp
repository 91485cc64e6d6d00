// Aggregates all of its input into one row. Each worker adds up its own part.
#include "executor/aggregate/group_calls.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/pipeline/drain.hpp"

namespace sortie::engine {
namespace {

class OneRowReader final : public OneMorselSource {
public:
    explicit OneRowReader(Batch& row) : row_(&row) {}

    Batch* next() override { return std::exchange(row_, nullptr); }

private:
    Batch* row_;
};

class PlainAggregateStage final : public SingleWaveStage, private Sink {
public:
    PlainAggregateStage(const Site& site, StagePtr input)
        : site_(site),
          input_(std::move(input)),
          arena_(&site.workspace.context, kArenaBlocks),
          output_(site.output_types(), site.workspace.context) {}

    Lane open(const Worker&) override { return lane_of<OneRowReader>(output_); }

    void report(MemoryReport& report) const override {
        if (calls_) calls_->report(report);
    }

private:
    std::size_t start() override {
        drain(std::move(input_), *this, site_.environment, site_.workspace.workers);
        for (std::size_t i = 0; i < output_.column_count(); ++i) output_.fill(i).reset(1);
        calls_->finish(output_, 0, arena_);
        output_.set_filled(1);
        return 1;
    }

    void prepare(std::size_t workers) override {
        calls_.emplace(site_.plan, site_.share, workers, site_.environment, site_.workspace);
    }

    void add(Batch& batch, std::size_t worker, std::size_t morsel) override {
        calls_->start(batch, worker, morsel);
        calls_->add(0, batch.size(), false, worker);
    }

    Site site_;
    StagePtr input_;
    std::optional<GroupCalls> calls_;
    GenerationContext arena_;
    Batch output_;
};

}  // namespace

StagePtr make_plain_aggregate(const Site& site, StagePtr input) {
    return std::make_unique<PlainAggregateStage>(site, std::move(input));
}

}  // namespace sortie::engine
