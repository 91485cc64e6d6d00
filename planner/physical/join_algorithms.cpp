#include "planner/physical/join_algorithms.hpp"

#include "planner/physical/access_path.hpp"
#include "planner/physical/carry_over.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

// As multiples of reading a row in a heap scan.
constexpr double kLookupCost = 300;
constexpr double kHashedRowCost = 6;

// A table with fewer rows is quick to fill, and with fewer repeats of each key it is not worth shrinking.
constexpr double kRowsWorthShrinking = 10'000;
constexpr double kRepeatsWorthShrinking = 8;

constexpr std::size_t kLargestLookupCondition = 1000;  // in parts; it is compiled again for each row

bool is_scan_under_projects(const Plan& plan) {
    if (plan.as<Project>()) return is_scan_under_projects(plan.inputs[0]);
    return plan.as<Scan>() || (plan.as<Filter>() && plan.inputs[0].as<Scan>());
}

/// Makes the join look up each left row in an index, if that beats reading the right input once.
/// Returns what then runs for each row.
std::optional<PhysicalPlan> choose_lookup(Plan& plan, bool may_use_indexes, Estimator& estimator) {
    Join& join = *plan.as<Join>();
    const bool can_look_up =
        join.kind != JoinKind::kRight && join.kind != JoinKind::kFull && join.kind != JoinKind::kMark;
    if (!can_look_up || !join.condition || has_subquery(*join.condition) ||
        !is_scan_under_projects(plan.inputs[1]) || is_volatile(plan.inputs[1]))
        return {};

    Plan right = plan.inputs[1];
    Expression condition = *join.condition;
    std::vector<Plan*> projects;
    Plan* scan = &right;
    for (; scan->as<Project>(); scan = scan->inputs.data()) {
        const Substitutions definitions = definitions_of(*scan);
        if (!fit_after_substitution({&condition, 1}, definitions, kLargestLookupCondition)) return {};
        substitute(condition, definitions);
        projects.push_back(scan);
    }
    if (has_subquery(condition) || is_volatile(condition)) return {};

    Plan whole = *scan;
    const AccessPath once = choose_access_path(whole, {}, {}, may_use_indexes, estimator);
    Conjuncts conjuncts;
    split_conjuncts(std::move(condition), conjuncts);
    AccessPath each = choose_access_path(*scan, std::move(conjuncts), {}, may_use_indexes, estimator);
    const bool uses_index =
        (each.plan.as<Scan>() ? each.plan : each.plan.inputs[0]).as<physical::IndexScan>();
    if (!uses_index || plan.inputs[0].estimate.rows * (each.cost + kLookupCost) >=
                           once.cost + once.plan.estimate.rows * kHashedRowCost)
        return {};

    for (; !projects.empty(); projects.pop_back())
        each.plan = carry_over<Project>(*projects.back(), list_of(std::move(each.plan)), estimator);
    plan.inputs[1] = std::move(right);
    join.condition.reset();
    return std::move(each.plan);
}

void take_keys_from_condition(Plan& plan) {
    Join& join = *plan.as<Join>();
    const ColumnSet left = set_of(plan.inputs[0].output);
    const ColumnSet right = set_of(plan.inputs[1].output);
    Conjuncts rest;
    for (Expression& conjunct : take_conjuncts(join.condition)) {
        if (std::optional<JoinKey> key = as_join_key(conjunct, left, right)) {
            join.keys.push_back(std::move(*key));
        } else {
            rest.push_back(std::move(conjunct));
        }
    }
    join.condition = join_conjuncts(std::move(rest));
}

/// Makes one side of every key a plain column, with one Project for all that are computed.
void make_columns(Join& join, Expression JoinKey::*side, Plan& input, PhysicalPlan& chosen, Query& query,
                  Estimator& estimator) {
    std::vector<Expression> computed;
    std::vector<ColumnId> output = input.output;
    for (JoinKey& key : join.keys) {
        std::optional<ColumnId> column = plain_column(key.*side);
        if (!column || !contains(input.output, *column)) {
            column = output.emplace_back(query.add_column("", (key.*side).type));
            computed.push_back(std::move(key.*side));
        }
        key.*side = reference_to(*column, query);
    }
    if (computed.empty()) return;
    project_to(input, output, query);
    std::ranges::move(computed, input.as<Project>()->expressions.end() - std::ssize(computed));
    chosen = carry_over<Project>(input, list_of(std::move(chosen)), estimator);
}

void swap_sides(PhysicalPlan& plan) {
    Join& join = *plan.as<Join>();
    std::swap(plan.inputs[0], plan.inputs[1]);
    for (JoinKey& key : join.keys) std::swap(key.left, key.right);
    if (join.kind == JoinKind::kLeft || join.kind == JoinKind::kRight) {
        join.kind = join.kind == JoinKind::kLeft ? JoinKind::kRight : JoinKind::kLeft;
    }
}

/// A join that only asks whether a key occurs needs each key once.
void drop_repeated_keys(PhysicalPlan& plan, const Query& query, const Estimator& estimator) {
    const Join& join = *plan.as<Join>();
    if (join.keys.empty() || join.condition || join.mark_test) return;
    PhysicalPlan& right = plan.inputs[1];
    std::vector<ColumnId> keys;
    for (const JoinKey& key : join.keys) add_once(keys, key.right.as<ColumnRef>()->id);
    const double rows = right.estimate.rows;
    const double groups = estimator.count_groups(keys, rows);
    if (rows < kRowsWorthShrinking || rows < groups * kRepeatsWorthShrinking) return;

    put_above(right, physical::HashAggregate{{keys}});
    right.estimate = {groups, row_width(query.columns, keys), groups};
    right.output = std::move(keys);
    right.order.clear();
}

}  // namespace

PhysicalPlan choose_join(Plan& plan, const std::function<PhysicalPlan(Plan&)>& choose_input, Query& query,
                         const QuerySettings& settings, Estimator& estimator) {
    Join& join = *plan.as<Join>();
    std::vector<PhysicalPlan> inputs = list_of(choose_input(plan.inputs[0]));
    if (std::optional<PhysicalPlan> lookup = choose_lookup(plan, settings.enable_indexscan, estimator)) {
        inputs.push_back(std::move(*lookup));
        estimator.estimate_node(plan);
        PhysicalPlan chosen{physical::LookupJoin{join.kind}, std::move(inputs), plan.output, plan.estimate};
        chosen.order = delivered_order(chosen);
        return chosen;
    }

    inputs.push_back(choose_input(plan.inputs[1]));
    take_keys_from_condition(plan);
    make_columns(join, &JoinKey::left, plan.inputs[0], inputs[0], query, estimator);
    make_columns(join, &JoinKey::right, plan.inputs[1], inputs[1], query, estimator);
    PhysicalPlan chosen = carry_over<Join, physical::HashJoin>(plan, std::move(inputs), estimator);
    const auto bytes = [](const PhysicalPlan& input) { return input.estimate.rows * input.estimate.width; };
    if (keeps_left_rows_only(chosen.as<Join>()->kind)) {
        if (settings.enable_hashagg) drop_repeated_keys(chosen, query, estimator);
    } else if (bytes(chosen.inputs[0]) < bytes(chosen.inputs[1])) {
        swap_sides(chosen);
    }
    return chosen;
}

}  // namespace sortie::engine
