// Reads rows from outside the database file: a function's, a CSV file's, or the host's.

#include "executor/expr/evaluator.hpp"
#include "executor/nodes/operators.hpp"

namespace sortie::engine {
namespace {

class SourceScanOperator final : public Operator {
public:
    SourceScanOperator(const Plan& plan, const SourceScan& scan, RowStream*& first_lane, Runtime& runtime)
        : plan_(plan),
          runtime_(runtime),
          args_(evaluate_each(scan.args, runtime)),
          stream_(first_lane ? first_lane->share() : scan.source->open(args_, scan.fields, runtime.context)),
          batch_(runtime.types_of(plan.output), runtime.context) {
        if (first_lane == nullptr) first_lane = stream_.get();
        for (const Type type : runtime.types_of(plan.output)) columns_.emplace_back(type, runtime.context);
    }

    Batch* next() override {
        runtime_.interrupt.check();
        runtime_.meter.update(plan_, [&] { return stream_->progress().value_or(0); });
        batch_.set_size(stream_->next(columns_));
        for (std::size_t i = 0; i < columns_.size(); ++i) batch_.lend(i, columns_[i]);
        return batch_.size() == 0 ? nullptr : &batch_;
    }

private:
    const Plan& plan_;
    Runtime& runtime_;
    std::vector<Value> args_;
    std::unique_ptr<RowStream> stream_;
    std::vector<Vector> columns_;
    Batch batch_;
};

}  // namespace

OperatorPtr make_source_scan(const Plan& plan, RowStream*& first_lane, Runtime& runtime) {
    return std::make_unique<SourceScanOperator>(plan, *plan.as<SourceScan>(), first_lane, runtime);
}

}  // namespace sortie::engine
