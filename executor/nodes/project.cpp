#include "executor/expr/evaluator.hpp"
#include "executor/expr/slicer.hpp"
#include "executor/nodes/operators.hpp"
#include "planner/plan/traversal.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

class ProjectOperator final : public Operator {
public:
    ProjectOperator(const Plan& plan, OperatorPtr input, Runtime& runtime)
        : input_(std::move(input), plan.inputs[0], runtime),
          expressions_(plan.as<Project>()->expressions, plan.inputs[0].output, runtime),
          output_(runtime.types_of(plan.output), runtime.context) {}

    Batch* next() override {
        while (Batch* batch = input_.next(expressions_.rows_that_fit())) {
            if (expressions_.project(*batch, output_)) return &output_;
            input_.put_back(*batch);
        }
        return nullptr;
    }

private:
    Slicer input_;
    Evaluator expressions_;
    Batch output_;
};

/// A Project that only picks columns. Packed rows stay packed.
class PickOperator final : public Operator {
public:
    PickOperator(const Plan& plan, std::vector<std::size_t> picked, OperatorPtr input, Runtime& runtime)
        : input_(std::move(input)),
          picked_(std::move(picked)),
          fields_(picked_.size()),
          output_(runtime.types_of(plan.output), runtime.context) {}

    Batch* next() override {
        Batch* batch = input_->next();
        if (batch == nullptr) return nullptr;
        if (batch->layout() != nullptr) {
            for (std::size_t i = 0; i < picked_.size(); ++i) fields_[i] = batch->fields()[picked_[i]];
            output_.set_rows(batch->rows(), *batch->layout(), fields_);
        } else {
            output_.set_size(batch->size());
            for (std::size_t i = 0; i < picked_.size(); ++i) output_.lend(i, batch->column(picked_[i]));
        }
        return &output_;
    }

private:
    OperatorPtr input_;
    std::vector<std::size_t> picked_;
    std::vector<std::size_t> fields_;
    Batch output_;
};

}  // namespace

OperatorPtr make_project(const Plan& plan, OperatorPtr input, Runtime& runtime) {
    const std::vector<ColumnId>& available = plan.inputs[0].output;
    std::vector<std::size_t> picked;
    bool is_renaming = plan.output.size() == available.size();
    for (const Expression& expression : plan.as<Project>()->expressions) {
        const auto* column = expression.as<ColumnRef>();
        const std::size_t position = column ? position_of(available, column->id) : available.size();
        if (position == available.size())
            return std::make_unique<ProjectOperator>(plan, std::move(input), runtime);
        is_renaming = is_renaming && position == picked.size();
        picked.push_back(position);
    }
    if (is_renaming) return input;
    return std::make_unique<PickOperator>(plan, std::move(picked), std::move(input), runtime);
}

}  // namespace sortie::engine
