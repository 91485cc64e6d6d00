#include "executor/pipeline/measured.hpp"

#include "executor/runtime/row_packer.hpp"

namespace sortie::engine {
namespace {

/// Adds the time until its end to a total.
class Stopwatch {
public:
    explicit Stopwatch(std::chrono::nanoseconds& total) : total_(total) {}
    ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

private:
    std::chrono::nanoseconds& total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class MeasuredStage final : public Stage {
public:
    MeasuredStage(StagePtr inner, const PhysicalPlan& plan, std::span<const Type> types, Measurements& all)
        : inner_(std::move(inner)),
          packer_(types),
          mutex_(all.mutex),
          total_(entry_for(plan, all)),
          place_{all.timeline.get(), &plan} {}

    ~MeasuredStage() override {
        const std::lock_guard lock(mutex_);
        total_.loops += has_run_;
        total_.time += time_;
        inner_->report(total_.memory);
    }

    std::optional<Wave> next_wave() override {
        has_run_ = true;
        bytes_of_wave_ = 0;
        const Timeline::Activity activity(place_);
        const Stopwatch watch(time_);
        return inner_->next_wave();
    }

    Lane open(const Worker& worker) override {
        Lane lane = inner_->open(worker);
        return {lane.source, std::make_unique<Meter>(std::move(lane.top), *this, worker.count)};
    }

private:
    class Meter final : public Operator {
    public:
        Meter(OperatorPtr inner, MeasuredStage& stage, std::size_t workers)
            : inner_(std::move(inner)), stage_(stage), workers_(workers) {}

        ~Meter() override {
            const std::lock_guard lock(stage_.mutex_);
            NodeMeasurements& total = stage_.total_;
            total.rows += rows_;
            total.bytes += bytes_;
            total.time += time_ / workers_;
            total.workers = std::max(total.workers, workers_);
            total.memory.threads = std::max(total.memory.threads, workers_);
            // A wave's lanes hold their memory side by side.
            const std::size_t peak = std::exchange(total.memory.peak_bytes, 0);
            inner_->report(total.memory);
            total.memory.peak_bytes = std::max(peak, stage_.bytes_of_wave_ += total.memory.peak_bytes);
        }

        Batch* next() override {
            const Timeline::Activity activity(stage_.place_);
            Batch* batch = timed_next();
            if (batch == nullptr) return nullptr;
            RowSizes sizes;
            stage_.packer_.measure(*batch, all_rows(batch->size()), sizes.data());
            for (std::size_t row = 0; row < batch->size(); ++row) bytes_ += sizes[row];
            rows_ += batch->size();
            return batch;
        }

    private:
        Batch* timed_next() {
            const Stopwatch watch(time_);
            return inner_->next();
        }

        OperatorPtr inner_;
        MeasuredStage& stage_;
        std::size_t workers_;
        std::size_t rows_ = 0;
        std::size_t bytes_ = 0;
        std::chrono::nanoseconds time_{};
    };

    static NodeMeasurements& entry_for(const PhysicalPlan& plan, Measurements& all) {
        const std::lock_guard lock(all.mutex);
        return all.nodes[&plan];
    }

    StagePtr inner_;
    RowPacker packer_;
    std::mutex& mutex_;
    NodeMeasurements& total_;
    Timeline::Place place_;
    bool has_run_ = false;
    std::size_t bytes_of_wave_ = 0;
    std::chrono::nanoseconds time_{};
};

}  // namespace

StagePtr make_measured(StagePtr inner, const PhysicalPlan& plan, std::span<const Type> types,
                       Measurements& measurements) {
    return std::make_unique<MeasuredStage>(std::move(inner), plan, types, measurements);
}

}  // namespace sortie::engine
