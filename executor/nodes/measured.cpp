#include "executor/nodes/operators.hpp"
#include "executor/runtime/row_packer.hpp"

namespace sortie::engine {
namespace {

/// Counts and times another operator for EXPLAIN ANALYZE.
class MeasuredOperator final : public Operator {
public:
    MeasuredOperator(OperatorPtr inner, const Plan& plan, std::size_t lanes, Runtime& runtime)
        : inner_(std::move(inner)),
          packer_(runtime.types_of(plan.output)),
          total_(runtime.measurements[&plan]),
          lanes_(lanes) {}

    // Lanes run on several threads but are destroyed on one, so the totals are added up here.
    ~MeasuredOperator() override {
        total_.loops += has_run_ ? 1.0 / static_cast<double>(lanes_) : 0;
        total_.rows += rows_;
        total_.bytes += bytes_;
        total_.time += time_ / lanes_;
        const std::size_t other_lanes = lanes_ > 1 ? std::exchange(total_.memory.peak_bytes, 0) : 0;
        inner_->report(total_.memory);
        total_.memory.peak_bytes += other_lanes;
        total_.memory.threads = std::max(total_.memory.threads, lanes_);
    }

    Batch* next() override {
        has_run_ = true;
        const auto start = std::chrono::steady_clock::now();
        Batch* batch = inner_->next();
        time_ += std::chrono::steady_clock::now() - start;
        if (batch == nullptr) return nullptr;
        RowSizes sizes;
        packer_.measure(*batch, all_rows(batch->size()), sizes.data());
        for (std::size_t row = 0; row < batch->size(); ++row) bytes_ += sizes[row];
        rows_ += batch->size();
        return batch;
    }

private:
    OperatorPtr inner_;
    RowPacker packer_;
    NodeMeasurements& total_;
    std::size_t lanes_;
    bool has_run_ = false;
    std::size_t rows_ = 0;
    std::size_t bytes_ = 0;
    std::chrono::nanoseconds time_{};
};

}  // namespace

OperatorPtr make_measured(const Plan& plan, OperatorPtr inner, std::size_t lanes, Runtime& runtime) {
    return std::make_unique<MeasuredOperator>(std::move(inner), plan, lanes, runtime);
}

}  // namespace sortie::engine
