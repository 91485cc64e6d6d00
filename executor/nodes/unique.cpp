#include "executor/nodes/operators.hpp"
#include "executor/sort/group_boundaries.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

class UniqueOperator final : public Operator {
public:
    UniqueOperator(const Plan& plan, OperatorPtr input, Runtime& runtime)
        : input_(std::move(input)),
          boundaries_(positions_of(plan.output, plan.as<Unique>()->keys)),
          output_(runtime.types_of(plan.output), runtime.context) {}

    Batch* next() override {
        return next_chosen([&] { return input_->next(); },
                           [&](Batch& batch) { return boundaries_.starts(batch); }, output_);
    }

private:
    OperatorPtr input_;
    GroupBoundaries boundaries_;
    Batch output_;
};

}  // namespace

OperatorPtr make_unique(const Plan& plan, OperatorPtr input, Runtime& runtime) {
    return std::make_unique<UniqueOperator>(plan, std::move(input), runtime);
}

}  // namespace sortie::engine
