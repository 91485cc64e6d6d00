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
        while (Batch* batch = input_->next()) {
            const Selection firsts = boundaries_.starts(*batch);
            if (firsts.empty()) continue;
            output_.select(*batch, firsts);
            return &output_;
        }
        return nullptr;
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
