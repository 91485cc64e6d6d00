#include "planner/optimizer/scalar_results.hpp"

#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

void fail_too_many_rows(const Invocation&) {
    fail(sqlstate::kCardinalityViolation, "more than one row returned by a subquery used as an expression");
}

constexpr Function kTooManyRows{
    .name = "more_than_one_row", .kernel = fail_too_many_rows, .volatility = Volatility::kStable};

}  // namespace

Expression pick_only_row(Expression value, Plan& plan, Query& query) {
    Aggregate aggregate{.calls = {{AggregateKind::kCount, TypeId::kBigint}}};
    std::vector<ColumnId> output{query.add_column("", TypeId::kBigint)};
    Substitutions picked;
    for (const ColumnId id : columns_read(value)) {
        if (!contains(plan.output, id)) continue;
        aggregate.calls.push_back({AggregateKind::kMin, query.columns[id].type, {id}});
        picked.emplace(
            id, reference_to(output.emplace_back(query.add_column("", query.columns[id].type)), query));
    }
    put_above(plan, std::move(aggregate));
    plan.output = output;
    substitute(value, picked);

    const auto count_is = [&](Meaning meaning) {
        return predicate_call(meaning,
                              {reference_to(output[0], query), integer_constant(TypeId::kBigint, 1)});
    };
    const Type type = value.type;
    return {type,
            Case{},
            {count_is(Meaning::kEqual),
             std::move(value),
             count_is(Meaning::kGreater),
             {type, Call{&kTooManyRows}},
             {type, Constant{}}}};
}

Substitutions results_of_missing_groups(Plan& plan, Query& query) {
    Aggregate& aggregate = *plan.as<Aggregate>();
    if (std::ranges::any_of(aggregate.calls, &AggregateCall::host)) {
        aggregate.calls.push_back({AggregateKind::kCount, TypeId::kBigint});
        plan.output.push_back(query.add_column("", TypeId::kBigint));
    }
    Substitutions results;
    for (std::size_t at = aggregate.groups.size(); const AggregateCall& call : aggregate.calls) {
        const ColumnId id = plan.output[at++];
        Expression result = reference_to(id, query);
        if (properties_of(call.kind).counts) {
            results[id] = {call.result, Coalesce{},
                           list_of(std::move(result), integer_constant(call.result, 0))};
        } else if (call.host != nullptr) {
            results[id] = {
                call.result, Case{},
                list_of(predicate_call(Meaning::kIsNull, {reference_to(plan.output.back(), query)}),
                        Expression{call.result, Call{&call.host->of_no_rows}}, std::move(result))};
        }
    }
    return results;
}

}  // namespace sortie::engine
