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

void count_missing_groups_as_zero(Expression& value, const Plan& plan, const Query& query) {
    const Aggregate& aggregate = *plan.as<Aggregate>();
    Substitutions counts;
    for (std::size_t i = 0; i < aggregate.calls.size(); ++i) {
        if (!properties_of(aggregate.calls[i].kind).counts) continue;
        const ColumnId id = plan.output[aggregate.groups.size() + i];
        counts.emplace(id, Expression{TypeId::kBigint,
                                      Coalesce{},
                                      {reference_to(id, query), integer_constant(TypeId::kBigint, 0)}});
    }
    substitute(value, counts);
}

}  // namespace sortie::engine
