#include "planner/optimizer/union_limits.hpp"

#include "planner/physical/access_path.hpp"
#include "planner/physical/wish.hpp"
#include "planner/plan/constant_folding.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

void limit_arms(Plan& plan) {
    const Limit& limit = *plan.as<Limit>();
    if (!limit.count || !limit.ties.empty() || !plan.inputs[0].as<Sort>() ||
        plan.inputs[0].as<Sort>()->stable)
        return;
    const Ordering& keys = plan.inputs[0].as<Sort>()->keys;
    Wish wish{keys};
    Plan* all = plan.inputs[0].inputs.data();
    for (; all->as<Project>(); all = all->inputs.data()) wish = wish_below(*all, wish);
    if (!all->as<Append>() || wish.order.size() < keys.size()) return;
    Expression rows = last_row_of(limit);
    if (is_volatile(rows) || has_subquery(rows)) return;
    fold_constants(rows, {});

    for (Plan& arm : all->inputs) {
        if (!reads_indexed_table(arm)) continue;
        Ordering own = wish.order;
        for (SortKey& key : own) key.column = arm.output[position_of(all->output, key.column)];
        put_above(arm, Sort{std::move(own)});
        put_above(arm, Limit{rows});
    }
}

}  // namespace

void limit_union_arms(Plan& plan) {
    if (plan.as<Limit>()) limit_arms(plan);
    for (Plan& input : plan.inputs) limit_union_arms(input);
}

}  // namespace sortie::engine
