#include "executor/nodes/stages.hpp"
#include "executor/sort/group_boundaries.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

class UniqueOperator final : public Operator {
public:
    UniqueOperator(const PhysicalPlan& plan, OperatorPtr input, Environment& environment)
        : input_(std::move(input)),
          boundaries_(positions_of(plan.output, plan.as<Unique>()->keys)),
          output_(environment.types_of(plan.output), environment.context) {}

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

StagePtr make_unique(const Site& site, StagePtr input) {
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker& worker) {
        return std::make_unique<UniqueOperator>(site.plan, std::move(rows), worker.environment);
    });
}

}  // namespace sortie::engine
