#include "executor/expr/evaluator.hpp"
#include "executor/expr/slicer.hpp"
#include "executor/nodes/stages.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

class ProjectOperator final : public Operator {
public:
    ProjectOperator(const PhysicalPlan& plan, OperatorPtr input, Environment& environment)
        : input_(std::move(input), plan.inputs[0].output, environment),
          expressions_(plan.as<Project>()->expressions, plan.inputs[0].output, environment),
          output_(environment.types_of(plan.output), environment.context) {}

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
    PickOperator(const PhysicalPlan& plan, std::span<const std::size_t> picked, OperatorPtr input,
                 Environment& environment)
        : input_(std::move(input)),
          picked_(picked),
          fields_(picked_.size()),
          output_(environment.types_of(plan.output), environment.context) {}

    Batch* next() override {
        Batch* batch = input_->next();
        if (batch == nullptr) return nullptr;
        if (batch->layout() != nullptr) {
            for (std::size_t i = 0; i < picked_.size(); ++i) fields_[i] = batch->fields()[picked_[i]];
            output_.set_rows(batch->rows(), *batch->layout(), fields_);
        } else {
            output_.set_size(batch->size());
            for (std::size_t i = 0; i < picked_.size(); ++i)
                output_.refer(i, *batch, picked_[i], all_rows(batch->size()));
        }
        return &output_;
    }

private:
    OperatorPtr input_;
    std::span<const std::size_t> picked_;
    std::vector<std::size_t> fields_;
    Batch output_;
};

}  // namespace

StagePtr make_project(const Site& site, StagePtr input) {
    const PhysicalPlan& plan = site.plan;
    const std::vector<ColumnId>& available = plan.inputs[0].output;
    std::vector<std::size_t> picked;
    for (const Expression& expression : plan.as<Project>()->expressions) {
        const auto* column = expression.as<ColumnRef>();
        picked.push_back(column ? position_of(available, column->id) : available.size());
    }

    if (contains(picked, available.size())) {
        return make_step(std::move(input), [&plan](OperatorPtr rows, const Worker& worker) {
            return std::make_unique<ProjectOperator>(plan, std::move(rows), worker.environment);
        });
    }
    if (picked == first_positions(available.size())) return input;
    return make_step(
        std::move(input), [&plan, picked = std::move(picked)](OperatorPtr rows, const Worker& worker) {
            return std::make_unique<PickOperator>(plan, picked, std::move(rows), worker.environment);
        });
}

}  // namespace sortie::engine
