#include "executor/nodes/operators.hpp"

namespace sortie::engine {
namespace {

/// Builds each input only when its turn comes, so that only one holds memory at a time.
class AppendOperator final : public Operator {
public:
    AppendOperator(const Plan& plan, Runtime& runtime) : unread_(plan.inputs), runtime_(runtime) {}

    Batch* next() override {
        for (; !unread_.empty(); unread_ = unread_.subspan(1)) {
            if (!current_) current_ = runtime_.build(unread_.front(), runtime_);
            if (Batch* batch = current_->next()) return batch;
            current_.reset();
        }
        return nullptr;
    }

private:
    std::span<const Plan> unread_;
    Runtime& runtime_;
    OperatorPtr current_;
};

}  // namespace

OperatorPtr make_append(const Plan& plan, Runtime& runtime) {
    return std::make_unique<AppendOperator>(plan, runtime);
}

}  // namespace sortie::engine
