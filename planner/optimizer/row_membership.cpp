#include "planner/optimizer/row_membership.hpp"

#include "planner/optimizer/domain.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// A plan, and its columns for the fields and then the keys.
struct Side {
    Plan plan;
    std::vector<ColumnId> columns;

    Side read_again(Query& query, Estimator& estimator) {
        Side again{engine::read_again(plan, query, estimator), {}};
        for (const ColumnId id : columns)
            again.columns.push_back(again.plan.output[position_of(plan.output, id)]);
        return again;
    }

    void keep_distinct(Query& query) {
        const ColumnSet groups = set_of(columns);
        aggregate_by(plan, {groups.begin(), groups.end()}, {}, query);
    }
};

Side side_of(Plan plan, std::span<const JoinKey> keys, Expression JoinKey::*side, Query& query) {
    std::vector<Expression> values;
    for (const JoinKey& key : keys) values.push_back(key.*side);
    std::vector<ColumnId> columns = add_computed_columns(plan, std::move(values), query);
    return {std::move(plan), std::move(columns)};
}

struct Blanked {
    /// The side's columns, with NULL wherever the other side's pattern has one.
    std::vector<ColumnId> values;
    /// For each field, whether the row itself has a value there, and whether that pattern does.
    std::vector<ColumnId> own_pattern;
    std::vector<ColumnId> other_pattern;
};

std::vector<ColumnId> add_pattern(Side& side, std::size_t fields, Query& query) {
    std::vector<Expression> tests;
    for (const ColumnId id : std::span(side.columns).first(fields))
        tests.push_back(predicate_call(Meaning::kIsNotNull, {reference_to(id, query)}));
    return add_computed_columns(side.plan, std::move(tests), query);
}

/// Copies each row for each pattern of NULLs in `other`.
Blanked blank_like(Side& side, Side other, std::size_t fields, Query& query) {
    Blanked blanked{{}, add_pattern(side, fields, query), add_pattern(other, fields, query)};
    aggregate_by(other.plan, blanked.other_pattern, {}, query);
    join_with(side.plan, std::move(other.plan), {});
    std::vector<Expression> values;
    for (const ColumnId id : side.columns) {
        Conjuncts is_kept;
        if (values.size() < fields)
            is_kept.push_back(reference_to(blanked.other_pattern[values.size()], query));
        values.push_back(only_if(std::move(is_kept), reference_to(id, query)));
    }
    blanked.values = add_computed_columns(side.plan, std::move(values), query);
    return blanked;
}

}  // namespace

Expression join_row_membership(Plan& rows, Plan members, std::vector<JoinKey> fields,
                               const std::vector<JoinKey>& keys, Query& query, Estimator& estimator) {
    const std::size_t count = fields.size();
    fields.insert(fields.end(), keys.begin(), keys.end());
    Side outer = side_of(std::move(rows), fields, &JoinKey::left, query);
    Side right = side_of(std::move(members), fields, &JoinKey::right, query);
    Side left = outer.read_again(query, estimator);
    left.keep_distinct(query);
    Side right_again = right.read_again(query, estimator);
    const Blanked sought = blank_like(left, std::move(right_again), count, query);
    const Blanked offered = blank_like(right, outer.read_again(query, estimator), count, query);

    Conjuncts agree = same_values(sought.own_pattern, offered.other_pattern, query);
    std::ranges::move(same_values(sought.other_pattern, offered.own_pattern, query),
                      std::back_inserter(agree));
    Conjuncts is_whole;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        agree.push_back(as_condition(JoinKey{reference_to(sought.values[i], query),
                                             reference_to(offered.values[i], query),
                                             i < count || fields[i].nulls_match}));
        if (i < count)
            is_whole.push_back(predicate_call(Meaning::kIsNotNull, {reference_to(sought.values[i], query)}));
    }
    join_with(left.plan, std::move(right.plan), {JoinKind::kSemi, join_conjuncts(std::move(agree))});
    const ColumnId whole = add_computed_column(left.plan, all_of(std::move(is_whole)), query);
    const ColumnSet groups = set_of(left.columns);
    aggregate_by(left.plan, {groups.begin(), groups.end()},
                 {{AggregateKind::kBoolOr, TypeId::kBoolean, {whole}}}, query);

    // NULL where nothing agreed, false where something did but not in every place.
    const Expression is_equal = reference_to(left.plan.output.back(), query);
    rows = std::move(outer.plan);
    join_with(rows, std::move(left.plan),
              {JoinKind::kLeft, join_conjuncts(same_values(outer.columns, left.columns, query))});
    return {TypeId::kBoolean,
            Case{},
            {predicate_call(Meaning::kIsNull, {is_equal}),
             integer_constant(TypeId::kBoolean, 0),
             is_equal,
             is_equal,
             {TypeId::kBoolean, Constant{}}}};
}

}  // namespace sortie::engine
