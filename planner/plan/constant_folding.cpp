#include "planner/plan/constant_folding.hpp"

#include "planner/plan/expression_parts.hpp"
#include "sortie/error.hpp"
#include "types/array_value.hpp"
#include "types/functions/collated.hpp"
#include "types/functions/single_call.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

// A plan should stay small, so larger results are computed when the query runs, inside its limit.
constexpr std::size_t kFoldingMemory = 64 * kKiB;
constexpr std::size_t kLongestFoldedText = kKiB;

// Inlined, its kilobytes of locals would be on the stack at every level of the expression.
[[gnu::noinline]] std::optional<Value> call_on_constants(const Expression& call, const Function& function,
                                                         const Interrupt& interrupt, const TimeZone& zone) {
    interrupt.check();
    Budget budget(kFoldingMemory);
    BlockCache cache(budget, 0);
    Context context(cache);
    std::vector<TypedValue> args;
    args.reserve(call.args.size());
    for (const Expression& arg : call.args) args.push_back({arg.type, arg.as<Constant>()->value});
    try {
        Value result = call_once(function, args, call.type, context, interrupt, zone);
        const auto* text = std::get_if<std::string>(&result);
        if (text != nullptr && text->size() > kLongestFoldedText) return {};
        return result;
    } catch (const Error& error) {
        if (error.sqlstate() == sqlstate::kQueryCanceled) throw;
        return {};
    }
}

/// A constant separator need not be carried, and sorted, with every row.
void fold_separators(Aggregate& aggregate, const Plan& project) {
    for (AggregateCall& call : aggregate.calls) {
        if (call.kind != AggregateKind::kStringAgg || call.args.size() != 2 || call.distinct) continue;
        const Expression& separator =
            project.as<Project>()->expressions[position_of(project.output, call.args[1])];
        const auto* constant = separator.as<Constant>();
        if (!constant || is_null(constant->value)) continue;
        call.separator = std::get<std::string>(constant->value);
        call.args.pop_back();
    }
}

/// A list is searched, where an array would be walked.
void fold_array_test(Expression& test) {
    const auto* array = test.args[1].as<Constant>();
    const std::string_view bytes =
        array && !is_null(array->value) ? value_as<std::string_view>(array->value) : "";
    if (!bytes.empty() && bytes.size() <= kFoldingMemory)
        test = in_constants(std::move(test.args[0]), elements_of(test.args[1].type.id, bytes));
}

}  // namespace

void fold_constants(Expression& expression, const Interrupt& interrupt, const TimeZone* zone) {
    bool has_constant_args = true;
    for (Expression& arg : expression.args) {
        fold_constants(arg, interrupt, zone);
        has_constant_args = has_constant_args && arg.as<Constant>();
    }
    const auto* call = expression.as<Call>();
    if (call && only_names_collation(call->function)) {
        expression = Expression(std::move(expression.args[0]));
        return;
    }
    if (meaning_of(expression) == Meaning::kEqualsAny) return fold_array_test(expression);
    if (!call || !has_constant_args || call->function->volatility != Volatility::kImmutable) return;
    if (zone == nullptr && reads_zone(expression)) return;
    if (std::optional<Value> value =
            call_on_constants(expression, *call->function, interrupt, zone != nullptr ? *zone : TimeZone())) {
        expression = {expression.type, Constant{std::move(*value)}};
    }
}

void fold_constants(Plan& plan, const Interrupt& interrupt, const TimeZone& zone) {
    for_each_expression(plan, [&](Expression& expression) { fold_constants(expression, interrupt, &zone); });
    for (Plan& input : plan.inputs) fold_constants(input, interrupt, zone);
    if (plan.as<Aggregate>() && plan.inputs[0].as<Project>())
        fold_separators(*plan.as<Aggregate>(), plan.inputs[0]);
}

}  // namespace sortie::engine
