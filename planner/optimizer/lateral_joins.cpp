// The SubqueryJoiner's part for subqueries whose rows are joined as they are: a LATERAL one, and one that
// gives the row nearest to the outer row.
//
//   (SELECT bid FROM quotes WHERE symbol = t.symbol AND ts <= t.ts ORDER BY ts DESC LIMIT 1)
//
// That is an as-of join, and so is what the binder makes of ASOF JOIN.

#include "planner/optimizer/subquery_joiner.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/fallibility.hpp"
#include "planner/plan/lateral.hpp"
#include "planner/plan/renaming.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/same_expression.hpp"

namespace sortie::engine {
namespace {

Plan& node_at(Plan& top, std::size_t depth) { return depth == 0 ? top : node_at(top.inputs[0], depth - 1); }

/// How many nodes on top only compute columns or, if `may_filter`, drop rows.
std::size_t count_top_steps(const Plan& plan, bool may_filter) {
    return plan.as<Project>() || (may_filter && plan.as<Filter>())
               ? 1 + count_top_steps(plan.inputs[0], may_filter)
               : 0;
}

bool is_first_in_order(const Plan& plan) {
    const auto* limit = plan.as<Limit>();
    return limit && limit->count && integer_value(*limit->count) == 1 && !limit->offset &&
           limit->ties.empty() && plan.inputs[0].as<Sort>();
}

/// For a left join, whose steps now come after it. They must do nothing for a row that has no partner, and
/// may only take its partner away. `matched` says which have one; returns what says so afterwards.
ColumnId guard_steps(Plan& plan, std::size_t depth, ColumnId matched, Query& query) {
    if (depth == 0) return matched;
    matched = guard_steps(plan.inputs[0], depth - 1, matched, query);
    const Conjuncts guard{reference_to(matched, query)};
    if (auto* filter = plan.as<Filter>()) {
        Expression passes = only_if(guard, std::move(filter->condition));
        remove_top(plan);
        return add_computed_column(plan, std::move(passes), query);
    }
    for (Expression& value : plan.as<Project>()->expressions) {
        if (can_fail(value)) value = only_if(guard, std::move(value));
    }
    pass_through(plan, {matched}, query);
    return matched;
}

}  // namespace

std::optional<SubqueryJoiner::Detached> SubqueryJoiner::detach_nearest(const Plan& limit) {
    const Plan& sort = limit.inputs[0];
    const Ordering& order = sort.as<Sort>()->keys;
    std::optional<Detached> inner = detach_by_lifting(sort.inputs[0], false);
    if (!inner) return {};
    // The inequality may compare what the sort's column was computed from, such as a text's key under a
    // collation.
    const Substitutions definitions =
        inner->plan.as<Project>() ? definitions_of(inner->plan) : Substitutions();
    const Expression column = reference_to(order[0].column, query_);
    const auto definition = definitions.find(order[0].column);
    bool is_bounded = false;
    for (Expression& other : inner->conditions.others) {
        std::optional<Inequality> test =
            as_inequality(other, set_of(rows_.output), set_of(inner->plan.output));
        if (!test) continue;
        if (definition != definitions.end() && same_expression(test->right, definition->second))
            test->right = column;
        if (plain_column(test->right) != order[0].column) continue;
        other = as_condition(*test);
        is_bounded = true;
    }
    if (!is_bounded) return {};
    inner->nearest = order;
    return inner;
}

std::optional<std::vector<Expression>> SubqueryJoiner::join_rows_of(const Expression& subquery, JoinKind kind,
                                                                    bool only_if_nearest) {
    Plan plan = *subquery.as<Subquery>()->plan;
    std::size_t depth = count_top_steps(plan, true);
    const bool may_be_nearest = is_first_in_order(node_at(plan, depth));
    if (only_if_nearest && (!may_be_nearest || !has_all_guards_)) return {};
    renew_columns(plan, query_);
    const std::vector<ColumnId> columns = plan.output;

    std::optional<Detached> inner = may_be_nearest ? detach_nearest(node_at(plan, depth)) : std::nullopt;
    if ((only_if_nearest && !inner) || !should_join(subquery, inner.has_value())) return {};
    if (!inner) {
        depth = count_top_steps(plan, false);
        Plan& core = node_at(plan, depth);
        inner = detach_by_lifting(core);
        if (!inner) inner = detach_by_domain(core);
        if (!inner) return {};
    }

    LiftedConditions& conditions = inner->conditions;
    split_conjuncts(conditions.errors.checked(integer_constant(TypeId::kBoolean, 1)), conditions.others);
    const ColumnId mark = add_computed_column(inner->plan, integer_constant(TypeId::kBoolean, 1), query_);
    join(std::move(inner->plan),
         {.kind = kind, .condition = conditions.condition(), .nearest = inner->nearest});
    Conjuncts guards = guards_;
    guards.push_back(reference_to(mark, query_));
    ColumnId matched = add_computed_column(rows_, all_of(std::move(guards)), query_);
    rows_ = restack(std::move(plan), depth, std::move(rows_), query_);
    nodes_ += depth;
    if (kind == JoinKind::kLeft) matched = guard_steps(rows_, depth, matched, query_);

    std::vector<Expression> values;
    values.reserve(columns.size());
    for (const ColumnId id : columns) {
        const bool may_need_blanking = kind == JoinKind::kLeft && depth > 0;
        values.push_back(only_if(may_need_blanking ? Conjuncts{reference_to(matched, query_)} : Conjuncts(),
                                 reference_to(id, query_)));
    }
    return values;
}

}  // namespace sortie::engine
