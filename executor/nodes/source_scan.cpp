// Reads rows from outside the database file: a function's, some files', or the host's.
#include "executor/expr/evaluator.hpp"
#include "executor/nodes/bound_values.hpp"
#include "executor/nodes/stages.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kSourceRowsPerMorsel = 8 * kBatchRows;

class SourceScanStage final : public Stage {
public:
    SourceScanStage(const Site& site, Progress& progress)
        : site_(site), scan_(*site.plan.as<physical::FunctionScan>()), progress_(progress) {}

    std::optional<Wave> next_wave() override {
        const bool is_first = !stream_;
        if (is_first) open_stream();
        lanes_ = 0;
        const std::optional<double> fetched = stream_->fetch();
        if (!fetched && !is_first) {
            stream_.reset();
            return {};
        }
        const double whole = scan_.source->divisible_bytes(args_).value_or(0);
        return Wave{site_.workers_for(fetched.value_or(whole)), fetched ? site_.workers_for(whole) : 1};
    }

    Lane open(const Worker& worker) override {
        // Only the last lane reads the stream itself, since the others' are made from it.
        return lane_of<Reader>(*this, ++lanes_ == worker.count ? stream_ : stream_->share());
    }

private:
    class Reader final : public Source {
    public:
        Reader(SourceScanStage& stage, std::shared_ptr<RowStream> stream)
            : stage_(stage),
              stream_(std::move(stream)),
              batch_(stage.site_.output_types(), stage.site_.workspace.context) {
            for (const Type type : stage.site_.output_types())
                columns_.emplace_back(type, stage.site_.workspace.context);
        }

        std::optional<std::size_t> take_morsel() override {
            return stream_->take_morsel(stage_.rows_per_morsel_);
        }

        Batch* next() override {
            stage_.site_.workspace.interrupt.check();
            stage_.progress_.update(stage_.site_.plan, [&] { return stream_->progress().value_or(0); });
            batch_.set_size(stream_->next(columns_));
            for (std::size_t i = 0; i < columns_.size(); ++i) batch_.lend(i, columns_[i]);
            return batch_.size() == 0 ? nullptr : &batch_;
        }

    private:
        SourceScanStage& stage_;
        std::shared_ptr<RowStream> stream_;
        std::vector<Vector> columns_;
        Batch batch_;
    };

    void open_stream() {
        args_ = evaluate_each(scan_.args, site_.environment);
        stream_ = scan_.source->open(args_, scan_.fields, site_.workspace.context);
        stream_->guide(evaluate_bounds(scan_.bounds, site_.environment), site_.workspace.interrupt);
        const double rows = std::min(scan_.source->estimate_rows(args_).value_or(0), 1e18);
        rows_per_morsel_ = site_.rows_per_morsel(kSourceRowsPerMorsel, static_cast<std::size_t>(rows));
    }

    Site site_;
    const physical::FunctionScan& scan_;
    Progress& progress_;
    std::vector<Value> args_;
    std::shared_ptr<RowStream> stream_;
    std::size_t rows_per_morsel_ = 1;
    std::size_t lanes_ = 0;
};

}  // namespace

StagePtr make_source_scan(const Site& site, Progress& progress) {
    return std::make_unique<SourceScanStage>(site, progress);
}

}  // namespace sortie::engine
