// Computes window functions over input that is sorted by partition and order.
//
// The rows are put into a RowStore, which spills if it must, and the functions read it by position. Usually
// each worker does that with a few whole partitions at a time. Where partitions are too large to be morsels,
// the workers fill one store with all the rows, and then each computes some stretches of it.

#include "executor/nodes/stages.hpp"
#include "executor/sort/group_chunker.hpp"
#include "executor/window/window_reader.hpp"

namespace sortie::engine {
namespace {

std::vector<Type> stored_types(const Site& site) {
    return site.environment.types_of(site.plan.inputs[0].output);
}

/// The rest is for the functions that sort their frames.
std::size_t store_share(const Site& site) {
    return std::ranges::any_of(site.plan.as<Window>()->calls, sorts_frames) ? site.share / 4 : site.share;
}

class WindowOperator final : public Operator {
public:
    WindowOperator(const Site& site, OperatorPtr input, const Worker& worker)
        : fewest_rows_(static_cast<std::size_t>(
              std::clamp(static_cast<double>(store_share(site)) / static_cast<double>(8 * worker.count) /
                             site.plan.estimate.width,
                         1.0, double{kBatchRows}))),
          chunker_(std::move(input),
                   positions_of(site.plan.inputs[0].output, site.plan.as<Window>()->partition)),
          store_(stored_types(site), store_share(site) / worker.count, site.workspace),
          reader_(site.plan, store_, (site.share - store_share(site)) / worker.count, worker.environment,
                  site.workspace) {}

    Batch* next() override {
        if (Batch* batch = reader_.next()) return batch;
        store_.clear();
        chunker_.next_chunk(fewest_rows_, [&](Batch& batch, Selection rows) { store_.add(batch, rows); });
        store_.finish();
        reader_.restart();
        reader_.open({0, store_.size()});
        return reader_.next();
    }

    void report(MemoryReport& report) const override {
        store_.report(report);
        reader_.report(report);
    }

private:
    std::size_t fewest_rows_;
    GroupChunker chunker_;
    RowStore store_;
    WindowReader reader_;
};

class DividedWindowStage final : public SingleWaveStage {
public:
    DividedWindowStage(const Site& site, StagePtr input)
        : site_(site),
          input_(std::move(input)),
          store_(stored_types(site), store_share(site), site.workspace) {}

    Lane open(const Worker& worker) override { return lane_of<Reader>(*this, worker); }
    void report(MemoryReport& report) const override { store_.report(report); }

private:
    class Reader final : public Source {
    public:
        Reader(DividedWindowStage& stage, const Worker& worker)
            : ranges_(stage.ranges_),
              reader_(stage.site_.plan, stage.store_,
                      (stage.site_.share - store_share(stage.site_)) / worker.count, worker.environment,
                      stage.site_.workspace) {}

        std::optional<std::size_t> take_morsel() override { return ranges_.deal(reader_); }
        Batch* next() override { return reader_.next(); }
        void report(MemoryReport& report) const override { reader_.report(report); }

    private:
        RangeDealer& ranges_;
        WindowReader reader_;
    };

    std::size_t start() override {
        drain(std::move(input_), store_, site_.environment, site_.workspace.workers);
        store_.finish();
        ranges_.restart(store_.size(), site_);
        constexpr double kWindowWork = 256;  // a row's functions take as long as scanning so many bytes
        return site_.workers_for(store_.size(), kWindowWork);
    }

    Site site_;
    StagePtr input_;
    RowStore store_;
    RangeDealer ranges_;
};

}  // namespace

StagePtr make_window(const Site& site, StagePtr input) {
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker& worker) {
        return std::make_unique<WindowOperator>(site, std::move(rows), worker);
    });
}

StagePtr make_divided_window(const Site& site, StagePtr input) {
    return std::make_unique<DividedWindowStage>(site, std::move(input));
}

}  // namespace sortie::engine
