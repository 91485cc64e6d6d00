#include "executor/expr/evaluator.hpp"
#include "executor/expr/slicer.hpp"
#include "executor/nodes/stages.hpp"

namespace sortie::engine {
namespace {

class FilterOperator final : public Operator {
public:
    FilterOperator(const PhysicalPlan& plan, OperatorPtr input, Environment& environment)
        : input_(std::move(input), plan.output, environment),
          condition_({&plan.as<Filter>()->condition, 1}, plan.output, environment),
          output_(environment.types_of(plan.output), environment.context) {}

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

StagePtr make_filter(const Site& site, StagePtr input) {
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker& worker) {
        return std::make_unique<FilterOperator>(site.plan, std::move(rows), worker.environment);
    });
}

}  // namespace sortie::engine
