#include "executor/expr/subquery.hpp"

#include "executor/expr/evaluator.hpp"
#include "executor/expr/text_length.hpp"
#include "planner/plan/traversal.hpp"
#include "types/arena_copy.hpp"

namespace sortie::engine {
namespace {

// Once the kept results pass this part of the memory limit, further large ones are computed for each use.
constexpr std::size_t kSettledFraction = 8;

void set_only_value(Operator& rows, Vector& out, std::size_t row, GenerationContext& arena) {
    Batch* batch = rows.next();
    if (batch == nullptr) return out.set_null(row);
    set_copy(out, row, batch->column(0), 0, arena);
    if (batch->size() > 1 || rows.next() != nullptr) {
        fail(sqlstate::kCardinalityViolation,
             "more than one row returned by a subquery used as an expression");
    }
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

void evaluate_subquery(const Expression& expression, Environment& environment, Vector& out, std::size_t row,
                       GenerationContext& arena) {
    environment.interrupt.check();
    const Subquery& subquery = *expression.as<Subquery>();
    const OperatorPtr rows = environment.subplans->open(environment.subplans->plan_of(subquery), environment);
    if (subquery.kind == Subquery::Kind::kScalar) return set_only_value(*rows, out, row, arena);
    if (subquery.kind == Subquery::Kind::kExists) {
        out.data<std::int64_t>()[row] = rows->next() != nullptr;
        return;
    }
    Evaluator test(expression.args, subquery.plan->output, environment);
    const Value answer = any_passes(*rows, test);
    out.set(row, answer);
}

void settle_subquery(const Expression& expression, Environment& environment, Vector& out, std::size_t row,
                     GenerationContext& arena) {
    SettledSubqueries& settled = environment.subplans->settled;
    auto& [mutex, is_known, bytes, value] = settled.result_of(expression, environment.context);
    const std::lock_guard lock(mutex);
    if (is_known) return out.set(row, value, 0);

    Environment outermost = environment.outermost();
    value.reset(1);
    evaluate_subquery(expression, outermost, value, 0, bytes);
    const std::size_t length = text_length(value, 0);
    const bool is_crowded = settled.length > environment.context.budget().limit() / kSettledFraction;
    if (is_crowded && length > CallLimits::kLargeValue && !is_volatile(expression)) {
        set_copy(out, row, value, 0, arena);
        bytes.reset();
        bytes.trim();
    } else {
        out.set(row, value, 0);
        settled.length += length;
        is_known = true;
    }
}

}  // namespace sortie::engine
