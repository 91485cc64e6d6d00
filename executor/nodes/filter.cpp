#include "executor/expr/evaluator.hpp"
#include "executor/expr/slicer.hpp"
#include "executor/nodes/operators.hpp"

namespace sortie::engine {
namespace {

class FilterOperator final : public Operator {
public:
    FilterOperator(const Plan& plan, OperatorPtr input, Runtime& runtime)
        : input_(std::move(input), plan.inputs[0], runtime),
          condition_({&plan.as<Filter>()->condition, 1}, plan.output, runtime),
          output_(runtime.types_of(plan.output), runtime.context) {}

    Batch* next() override {
        const auto passing = [&](Batch& batch) {
            condition_.start(batch);
            return condition_.filter(0, all_rows(batch.size()));
        };
        return next_chosen([&] { return input_.next(condition_.rows_that_fit()); }, passing, output_);
    }

private:
    Slicer input_;
    Evaluator condition_;
    Batch output_;
};

}  // namespace

OperatorPtr make_filter(const Plan& plan, OperatorPtr input, Runtime& runtime) {
    return std::make_unique<FilterOperator>(plan, std::move(input), runtime);
}

}  // namespace sortie::engine
