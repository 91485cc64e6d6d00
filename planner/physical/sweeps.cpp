#include "planner/physical/sweeps.hpp"

#include "planner/physical/ordering_rules.hpp"
#include "planner/plan/conditions.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/fallibility.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/same_expression.hpp"
#include "types/functions/held_errors.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

constexpr double kBytesWorthMerging = 16 * kMiB;  // a smaller table is searched more quickly by its hashes

Value extreme_value(Type type, bool is_greatest) {
    if (type.form() != Form::kInt)
        return parse_value(is_greatest ? "NaN" : "-Infinity", without_modifiers(type));
    const std::int64_t greatest = INT64_MAX >> (64 - 8 * stored_width(type));
    return is_greatest ? greatest : -greatest - 1;
}

/// One side of a bound is computed for every row, also for those that have no partner to be compared with.
/// Where it fails, it takes a value that shuts out nothing, and the join's condition meets the error if there
/// is such a pair.
Expression held_if_failing(Expression side, bool is_greatest) {
    if (!can_fail(side)) return side;
    const Type type = side.type;
    Expression has_failed =
        predicate_call(Meaning::kIsNotNull, {{TypeId::kText, Call{&error_of_function()}, {side}}});
    return {
        type, Coalesce{},
        list_of(Expression{type, Call{&attempt_function()}, list_of(std::move(side))},
                only_if(list_of(std::move(has_failed)), {type, Constant{extreme_value(type, is_greatest)}}))};
}

class SweepPlanner {
public:
    SweepPlanner(Plan& plan, Query& query)
        : plan_(plan), join_(*plan.as<Join>()), query_(query), conjuncts_(take_conjuncts(join_.condition)) {
        const ColumnSet left = set_of(plan.inputs[0].output);
        const ColumnSet right = set_of(plan.inputs[1].output);
        for (Expression& conjunct : conjuncts_) {
            if (const std::optional<Inequality> test = as_inequality(conjunct, left, right))
                tests_.push_back({*test, &conjunct, columns_read(test->left), columns_read(test->right)});
        }
    }

    /// False if there is nothing to sweep. Either way, the join gets back what it must still test.
    bool choose_bounds() {
        if (!tests_.empty()) {
            order_tests();
            take_bounds();
        }
        Conjuncts rest;
        for (Expression& conjunct : conjuncts_) split_conjuncts(std::move(conjunct), rest);
        join_.condition = join_conjuncts(std::move(rest));
        return sweep_.swept.has_value();
    }

    void sort_inputs() {
        std::array<Ordering, 2> orders;
        for (const std::size_t side : {0U, 1U}) {
            const auto own = side == 0 ? &JoinKey::left : &JoinKey::right;
            std::vector<Expression> values;
            values.reserve(join_.keys.size());
            for (JoinKey& key : join_.keys) values.push_back(std::move(key.*own));
            for (const ColumnId id : add_computed_columns(plan_.inputs[side], std::move(values), query_)) {
                join_.keys[orders[side].size()].*own = reference_to(id, query_);
                orders[side].push_back({id, {}});
            }
        }
        sweep_.directions.resize(join_.keys.size());
        orders[0].push_back({(sweep_.upper ? sweep_.upper : sweep_.lower)->left, {}});
        orders[1].push_back({*sweep_.swept, {}});
        // To find the greatest first, the rows are read backwards.
        for (std::size_t i = 1; i < join_.nearest.size(); ++i) {
            const auto [column, direction] = join_.nearest[i];
            orders[1].push_back(
                {column, join_.nearest[0].direction.descending ? direction.reversed() : direction});
        }
        for (const std::size_t side : {0U, 1U}) put_above(plan_.inputs[side], Sort{std::move(orders[side])});
    }

    physical::SweepJoin& sweep() { return sweep_; }

private:
    struct Test : Inequality {
        Expression* conjunct;
        ColumnSet left_columns;
        ColumnSet right_columns;
    };

    static bool bound_the_same(const Test& a, const Test& b) {
        return &a == &b || (same_expression(a.right, b.right) && !can_fail(a.right));
    }

    /// How much two tests look like the ends of one range. Best is a column with both its bounds; then a
    /// point in a span, whose tests read the same columns on some side; then two spans, of one type.
    static auto kinship_of(const Test& a, const Test& b) {
        return std::tuple(a.is_upper != b.is_upper, bound_the_same(a, b),
                          (a.left_columns == b.left_columns) + (a.right_columns == b.right_columns),
                          a.right.type.id == b.right.type.id);
    }

    /// Decides between tests of equal kinship, by what they read and not by where they were written. Spans
    /// compare a start with an end, whereas `a.id < b.id` only keeps one of each two pairs.
    auto tie_breaker_of(const Test& test) const {
        const std::optional<ColumnId> left = plain_column(test.left);
        const std::optional<ColumnId> right = plain_column(test.right);
        const bool has_one_name = left && right && !query_.columns[*left].name.empty() &&
                                  query_.columns[*left].name == query_.columns[*right].name;
        return std::tuple(!has_one_name, test.right_columns, test.left_columns);
    }

    /// Of a span's two ends the start is swept, so that the end can be the reach.
    auto merit_of(const Test& test) const {
        auto kinship = kinship_of(test, test);
        for (const Test& other : tests_) kinship = std::max(kinship, kinship_of(test, other));
        const bool is_nearest = !join_.nearest.empty() && plain_column(test.right) == join_.nearest[0].column;
        return std::tuple(is_nearest, kinship, test.is_upper, tie_breaker_of(test));
    }

    /// Puts first the test to sweep by, and next those most likely to be its other end.
    void order_tests() {
        std::iter_swap(tests_.begin(), std::ranges::max_element(
                                           tests_, {}, [&](const Test& test) { return merit_of(test); }));
        std::ranges::sort(std::span(tests_).subspan(1), std::greater(), [&](const Test& test) {
            return std::tuple(kinship_of(tests_.front(), test), tie_breaker_of(test));
        });
    }

    void take_bounds() {
        const Test& best = tests_.front();
        sweep_.swept = right_column(best);
        for (const Test& test : tests_) {
            std::optional<physical::SweepJoin::Bound>& bound = test.is_upper ? sweep_.upper : sweep_.lower;
            if (!bound_the_same(test, best)) {
                if (!sweep_.reach && join_.nearest.empty())
                    sweep_.reach = {right_column(test), left_column(test), test.is_upper};
            } else if (!bound) {
                const bool is_exact = !can_fail(*test.conjunct);
                bound = {left_column(test), test.inclusive || !is_exact};
                if (is_exact) *test.conjunct = integer_constant(TypeId::kBoolean, 1);
            }
        }
    }

    ColumnId left_column(const Test& test) {
        return add_computed_column(plan_.inputs[0], held_if_failing(test.left, test.is_upper), query_);
    }
    ColumnId right_column(const Test& test) {
        return add_computed_column(plan_.inputs[1], held_if_failing(test.right, !test.is_upper), query_);
    }

    Plan& plan_;
    Join& join_;
    Query& query_;
    Conjuncts conjuncts_;
    std::vector<Test> tests_;
    physical::SweepJoin sweep_;
};

}  // namespace

std::optional<PhysicalPlan> choose_sweep_join(Plan& plan, const InputChooser& choose_input, Query& query,
                                              Estimator& estimator) {
    const Estimate estimate = plan.estimate;
    SweepPlanner planner(plan, query);
    if (!planner.choose_bounds()) return {};
    planner.sort_inputs();
    std::vector<PhysicalPlan> inputs = list_of(choose_input(plan.inputs[0], {}));
    inputs.push_back(choose_input(plan.inputs[1], {}));

    physical::SweepJoin& sweep = planner.sweep();
    sweep.may_skip_sort = inputs[0].as<physical::FullSort>() != nullptr;
    // What the bounds take from the condition no longer shows in a new estimate.
    estimator.estimate_node(plan);
    plan.estimate.rows = estimate.rows;
    static_cast<Join&>(sweep) = std::move(*plan.as<Join>());
    return PhysicalPlan{std::move(sweep), std::move(inputs), plan.output, plan.estimate};
}

void merge_if_ordered(PhysicalPlan& plan, const Wish& wish) {
    const Join& join = *plan.as<Join>();
    const Ordering& left = plan.inputs[0].order;
    const Ordering& right = plan.inputs[1].order;
    if (!can_be_swept(join) || join.keys.empty() || std::min(left.size(), right.size()) < join.keys.size())
        return;
    physical::SweepJoin merge{join};
    for (std::size_t i = 0; i < join.keys.size(); ++i) {
        const auto key = std::ranges::find_if(join.keys, [&](const JoinKey& own) {
            return plain_column(own.left) == left[i].column && plain_column(own.right) == right[i].column;
        });
        if (key == join.keys.end() || left[i].direction != right[i].direction) return;
        merge.keys[i] = *key;
        merge.directions.push_back(left[i].direction);
    }
    // A left join gives each batch's unmatched rows after the others.
    Ordering order = join.kind == JoinKind::kLeft ? Ordering() : left;
    order.resize(leading_keys_among(order, plan.output));
    const Estimate stored = plan.inputs[1].estimate;
    if (shared_prefix(order, wish.order) == 0 &&
        stored.rows * std::max(stored.width, kLeastRowWork) < kBytesWorthMerging)
        return;
    plan.node = std::move(merge);
    plan.order = std::move(order);
}

}  // namespace sortie::engine
