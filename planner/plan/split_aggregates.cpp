#include "planner/plan/split_aggregates.hpp"

#include "planner/plan/expression_parts.hpp"
#include "types/functions/casts.hpp"

namespace sortie::engine {

bool can_be_split(const AggregateCall& call) {
    const bool is_exact_sum = call.kind == AggregateKind::kSum &&
                              (call.result.form() == Form::kInt || call.result.form() == Form::kNumeric);
    return !call.distinct && call.order.empty() &&
           (is_exact_sum || call.kind == AggregateKind::kCount || properties_of(call.kind).ignores_repeats);
}

AggregateCall combining_call(const AggregateCall& whole, ColumnId partial) {
    const bool adds = whole.kind == AggregateKind::kCount || whole.kind == AggregateKind::kSum;
    return {adds ? AggregateKind::kSum : whole.kind, adds ? TypeId::kNumeric : whole.result, {partial}};
}

Expression result_of_split(const AggregateCall& whole, Expression combined) {
    if (combined.type != whole.result)
        combined = {whole.result,
                    Call{&cast_function(combined.type, whole.result, Coercion::kAssignment)},
                    {combined}};
    if (whole.kind != AggregateKind::kCount) return combined;
    return {whole.result, Coalesce{}, {combined, integer_constant(whole.result, 0)}};
}

}  // namespace sortie::engine
