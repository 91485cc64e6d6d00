#include "executor/expr/subquery.hpp"

#include "executor/expr/evaluator.hpp"

namespace sortie::engine {
namespace {

Value only_value(Operator& rows) {
    Batch* batch = rows.next();
    if (batch == nullptr) return {};
    Value value = batch->column(0).get(0);
    if (batch->size() > 1 || rows.next() != nullptr) {
        fail(sqlstate::kCardinalityViolation,
             "more than one row returned by a subquery used as an expression");
    }
    return value;
}

Value any_passes(Operator& rows, Evaluator& test) {
    Value answer = std::int64_t{0};
    while (Batch* batch = rows.next()) {
        test.start(*batch);
        const Vector& passed = test.evaluate(0, all_rows(batch->size()));
        for (std::size_t row = 0; row < batch->size(); ++row) {
            if (passed.is_null(row)) {
                answer = {};
            } else if (passed.data<std::int64_t>()[row] != 0) {
                return std::int64_t{1};
            }
        }
    }
    return answer;
}

}  // namespace

Value evaluate_subquery(const Expression& expression, Runtime& runtime) {
    runtime.interrupt.check();
    const Subquery& subquery = *expression.as<Subquery>();
    const OperatorPtr rows = runtime.build(*subquery.plan, runtime);
    if (subquery.kind == Subquery::Kind::kScalar) return only_value(*rows);
    if (subquery.kind == Subquery::Kind::kExists) return std::int64_t{rows->next() != nullptr};
    Evaluator test(expression.args, subquery.plan->output, runtime);
    return any_passes(*rows, test);
}

const Value& settled_subquery(const Expression& expression, Runtime& runtime) {
    const Plan* plan = expression.as<Subquery>()->plan.get();
    auto& settled = runtime.settled_subqueries;
    if (const auto found = settled.find(plan); found != settled.end()) return found->second;
    return settled.emplace(plan, evaluate_subquery(expression, runtime)).first->second;
}

}  // namespace sortie::engine
