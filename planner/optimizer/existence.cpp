#include "planner/optimizer/existence.hpp"

#include "types/positions.hpp"

namespace sortie::engine {
namespace {

// A table with fewer rows is quick to fill, and with fewer repeats of each key it is not worth shrinking.
constexpr double kRowsWorthShrinking = 10'000;
constexpr double kRepeatsWorthShrinking = 8;

/// The right columns that the keys read, and the one that an inequality compares.
struct Tested {
    std::vector<ColumnId> keys;
    const Expression* inequality = nullptr;
    Comparison comparison = {};
};

std::optional<Tested> find_tested(const Join& join, const ColumnSet& left, const ColumnSet& right) {
    if (!keeps_left_rows_only(join.kind)) return {};
    Tested tested;
    const auto add_key = [&](const JoinKey& key) {
        const std::optional<ColumnId> column = plain_column(key.right);
        if (column) add_once(tested.keys, *column);
        return column.has_value();
    };
    const auto add_inequality = [&](const Expression& test) {
        const std::optional<Comparison> found = as_comparison(test, right);
        if (!found || tested.inequality || has_subquery(test) || has_structure(found->value->type) ||
            found->meaning == Meaning::kEqual || found->meaning == Meaning::kNotDistinct)
            return false;
        tested.inequality = &test;
        tested.comparison = *found;
        return true;
    };
    const auto add = [&](const Expression& conjunct) {
        const std::optional<JoinKey> key = as_join_key(conjunct, left, right);
        return key ? add_key(*key) : add_inequality(conjunct);
    };
    const bool suits = std::ranges::all_of(join.keys, add_key) &&
                       (!join.condition || std::ranges::all_of(conjuncts_of(*join.condition), add)) &&
                       (!join.mark_test || add_inequality(*join.mark_test));
    return suits && (tested.inequality || !tested.keys.empty()) ? std::optional(std::move(tested))
                                                                : std::nullopt;
}

}  // namespace

bool can_sum_up_right(const Join& join, const ColumnSet& left, const ColumnSet& right) {
    return find_tested(join, left, right).has_value();
}

void sum_up_right(Plan& join, Query& query, Estimator& estimator) {
    Plan& right = join.inputs[1];
    const std::optional<Tested> tested =
        find_tested(*join.as<Join>(), set_of(join.inputs[0].output), set_of(right.output));
    if (!tested) return;
    std::vector<ColumnId> groups = tested->keys;
    const double rows = right.estimate.rows;
    if (rows < estimator.count_groups(groups, rows) * kRepeatsWorthShrinking ||
        (!tested->inequality && rows < kRowsWorthShrinking))
        return;
    if (!tested->inequality) {
        aggregate_by(right, std::move(groups), {}, query);
        return estimator.estimate_node(right);
    }

    // NULLs get a group of their own, because comparing with one makes a mark unknown.
    const auto [column, meaning, value] = tested->comparison;
    groups.push_back(
        add_computed_column(right, predicate_call(Meaning::kIsNull, {reference_to(column, query)}), query));
    estimator.estimate_node(right);
    std::vector<AggregateCall> extremes;
    const Type type = query.columns[column].type;
    if (meaning != Meaning::kGreater && meaning != Meaning::kGreaterOrEqual)
        extremes.push_back({AggregateKind::kMin, type, {column}});
    if (meaning != Meaning::kLess && meaning != Meaning::kLessOrEqual)
        extremes.push_back({AggregateKind::kMax, type, {column}});
    aggregate_by(right, groups, std::move(extremes), query);
    estimator.estimate_node(right);

    std::vector<Expression> tests;
    for (const ColumnId extreme : std::span(right.output).subspan(groups.size()))
        substitute(tests.emplace_back(*tested->inequality), {{column, reference_to(extreme, query)}});
    for_each_expression(join, [&](Expression& whole) {
        for (Expression& part : whole.as<And>() ? std::span(whole.args) : std::span(&whole, 1)) {
            if (&part == tested->inequality) part = any_of(tests);
        }
    });
}

}  // namespace sortie::engine
