#include "planner/physical/join_algorithms.hpp"

#include "planner/physical/access_path.hpp"
#include "planner/physical/carry_over.hpp"
#include "planner/physical/sweeps.hpp"

namespace sortie::engine {
namespace {

/// What runs for each left row: the right input, with the join's condition at its scan.
PhysicalPlan choose_lookup(Plan right, Conjuncts conjuncts, Estimator& estimator) {
    if (!right.as<Project>())
        return choose_access_path(right, std::move(conjuncts), {}, IndexUse::kToLookUp, estimator);
    const Substitutions definitions = definitions_of(right);
    for (Expression& conjunct : conjuncts) substitute(conjunct, definitions);
    PhysicalPlan input = choose_lookup(right.inputs[0], std::move(conjuncts), estimator);
    right.inputs[0].estimate = input.estimate;
    return carry_over<Project>(right, list_of(std::move(input)), estimator);
}

PhysicalPlan choose_lookup_join(Plan& plan, const Wish& wish, const InputChooser& choose_input,
                                Estimator& estimator) {
    const Join& join = *plan.as<Join>();
    Wish of_left;
    if (join.left_rows_wanted) of_left = {wish.order, join.left_rows_wanted};
    of_left.order.resize(leading_keys_among(of_left.order, plan.inputs[0].output));
    std::vector<PhysicalPlan> inputs = list_of(choose_input(plan.inputs[0], of_left));

    Conjuncts conjuncts;
    split_conjuncts(*join.condition, conjuncts);
    inputs.push_back(choose_lookup(plan.inputs[1], std::move(conjuncts), estimator));
    estimator.estimate_tree(plan.inputs[1]);
    estimator.estimate_node(plan);
    PhysicalPlan chosen{physical::LookupJoin{join.kind}, std::move(inputs), plan.output, plan.estimate};
    chosen.order = delivered_order(chosen);
    return chosen;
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
    std::vector<Expression> values;
    values.reserve(join.keys.size());
    for (JoinKey& key : join.keys) values.push_back(std::move(key.*side));
    const std::size_t width = input.output.size();
    const std::vector<ColumnId> columns = add_computed_columns(input, std::move(values), query);
    for (std::size_t i = 0; i < columns.size(); ++i) join.keys[i].*side = reference_to(columns[i], query);
    if (input.output.size() > width)
        chosen = carry_over<Project>(input, list_of(std::move(chosen)), estimator);
}

JoinKind with_sides_swapped(JoinKind kind) {
    switch (kind) {
        case JoinKind::kLeft: return JoinKind::kRight;
        case JoinKind::kSemi: return JoinKind::kRightSemi;
        case JoinKind::kAnti: return JoinKind::kRightAnti;
        default: return kind;
    }
}

void swap_sides(PhysicalPlan& plan) {
    Join& join = *plan.as<Join>();
    std::swap(plan.inputs[0], plan.inputs[1]);
    for (JoinKey& key : join.keys) std::swap(key.left, key.right);
    join.kind = with_sides_swapped(join.kind);
}

/// Has the table made of a side that is the same in every iteration, if one will do. Returns whether it does.
bool hash_steady_side(Plan& plan, RecursiveStep step) {
    Join& join = *plan.as<Join>();
    const auto is_steady = [&](const Plan& side) {
        return !outer_columns(side).contains(step.id) && !is_volatile(side);
    };
    const auto can_keep = [&](const Plan& side) {
        return is_steady(side) &&
               side.estimate.rows * std::max(side.estimate.width, kLeastRowWork) <= step.bytes_to_keep;
    };
    if (join.kind == JoinKind::kRight || join.kind == JoinKind::kFull ||
        (is_steady(plan.inputs[0]) && is_steady(plan.inputs[1])))
        return false;
    const bool keeps_left = join.kind == JoinKind::kInner && can_keep(plan.inputs[0]);
    if (!keeps_left && !can_keep(plan.inputs[1])) return false;
    join.method = keeps_left ? JoinMethod::kHashLeft : JoinMethod::kHashRight;
    return true;
}

}  // namespace

PhysicalPlan choose_join(Plan& plan, const Wish& wish, std::optional<RecursiveStep> step,
                         const InputChooser& choose_input, Query& query, Estimator& estimator) {
    Join& join = *plan.as<Join>();
    if (join.method == JoinMethod::kLookUpRight)
        return choose_lookup_join(plan, wish, choose_input, estimator);

    take_keys_from_condition(plan);
    if (join.method == JoinMethod::kSweepRight) {
        if (std::optional<PhysicalPlan> swept = choose_sweep_join(plan, choose_input, query, estimator))
            return std::move(*swept);
    }
    assert(join.nearest.empty());
    const bool is_kept = step && hash_steady_side(plan, *step);
    const JoinMethod method = join.method;
    std::vector<PhysicalPlan> inputs = list_of(choose_input(plan.inputs[0], {}));
    inputs.push_back(choose_input(plan.inputs[1], {}));
    make_columns(join, &JoinKey::left, plan.inputs[0], inputs[0], query, estimator);
    make_columns(join, &JoinKey::right, plan.inputs[1], inputs[1], query, estimator);
    PhysicalPlan chosen = carry_over<Join, physical::HashJoin>(plan, std::move(inputs), estimator);
    if (method == JoinMethod::kHashLeft) swap_sides(chosen);
    chosen.as<physical::HashJoin>()->is_kept = is_kept;
    if (!is_kept) merge_if_ordered(chosen, wish);
    return chosen;
}

}  // namespace sortie::engine
