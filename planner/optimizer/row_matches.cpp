#include "planner/optimizer/row_matches.hpp"

#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

RowMatches::RowMatches(Plan& rows, Plan inner, Expression condition, Query& query)
    : rows_(rows),
      query_(query),
      outer_(rows.output),
      number_(number_rows(rows, query)),
      matched_(add_computed_column(inner, integer_constant(TypeId::kBoolean, 1), query)) {
    query.columns[matched_].name = "matched";
    join_with(rows, std::move(inner), {JoinKind::kLeft, std::move(condition)});
}

void RowMatches::aggregate(Plan aggregate) {
    Aggregate by_row{{number_}};
    std::vector<ColumnId> output{number_};
    // The outer columns pass through as calls, not as groups, so that pruning can drop the unread ones.
    for (const ColumnId id : outer_)
        by_row.calls.push_back({AggregateKind::kMin, query_.columns[id].type, {output.emplace_back(id)}});
    for (AggregateCall& call : aggregate.as<Aggregate>()->calls) {
        call.filter = call.filter.value_or(matched_);
        by_row.calls.push_back(std::move(call));
    }
    output.insert(output.end(), aggregate.output.begin(), aggregate.output.end());
    put_above(rows_, std::move(by_row));
    rows_.output = std::move(output);
}

Expression RowMatches::keep_first(const Ordering& order, Expression value) {
    Sort sort{{{number_, {}}}};
    sort.keys.insert(sort.keys.end(), order.begin(), order.end());
    put_above(rows_, std::move(sort));
    put_above(rows_, Unique{{number_}});
    const Type type = value.type;
    return {type, Case{}, {reference_to(matched_, query_), std::move(value), {type, Constant{}}}};
}

}  // namespace sortie::engine
