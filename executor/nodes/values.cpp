#include "executor/expr/evaluator.hpp"
#include "executor/nodes/operators.hpp"
#include "types/arena_copy.hpp"

namespace sortie::engine {
namespace {

class ValuesOperator final : public Operator {
public:
    ValuesOperator(const Plan& plan, Runtime& runtime)
        : runtime_(runtime),
          unread_(*plan.as<Values>()->rows),
          arena_(&runtime.context, kArenaBlocks),
          batch_(runtime.types_of(plan.output), runtime.context) {}

    Batch* next() override {
        runtime_.interrupt.check();
        const std::size_t most = std::min(unread_.size(), kBatchRows);
        arena_.reset();
        for (std::size_t i = 0; i < batch_.column_count(); ++i) batch_.fill(i).reset(most);
        std::size_t row = 0;
        for (; row < most && arena_.bytes() < kBytesPerBatch; ++row) {
            for (std::size_t i = 0; i < batch_.column_count(); ++i) {
                set_copy(batch_.fill(i), row, evaluate_once(unread_[row][i], runtime_), arena_);
            }
        }
        unread_ = unread_.subspan(row);
        batch_.set_filled(row);
        return row == 0 ? nullptr : &batch_;
    }

private:
    Runtime& runtime_;
    std::span<const std::vector<Expression>> unread_;
    GenerationContext arena_;
    Batch batch_;
};

}  // namespace

OperatorPtr make_values(const Plan& plan, Runtime& runtime) {
    return std::make_unique<ValuesOperator>(plan, runtime);
}

}  // namespace sortie::engine
