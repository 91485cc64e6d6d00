#include "planner/optimizer/subquery_joins.hpp"

#include "planner/optimizer/either_key.hpp"
#include "planner/optimizer/outer_joins.hpp"
#include "planner/optimizer/subquery_joiner.hpp"
#include "planner/plan/fallibility.hpp"

namespace sortie::engine {
namespace {

bool is_sorted_on_request(const Plan& plan) {
    if (plan.as<Project>() || plan.as<Filter>() || plan.as<Limit>() || plan.as<Unique>() ||
        plan.as<ProjectSet>())
        return is_sorted_on_request(plan.inputs[0]);
    return plan.as<Sort>() != nullptr;
}

class SubqueryRewriter {
public:
    SubqueryRewriter(SubqueryPlanner& planner, Query& query, Estimator& estimator)
        : planner_(planner), query_(query), estimator_(estimator) {}

    void rewrite(Plan& plan) {
        for (Plan& input : plan.inputs) rewrite(input);
        rewrite_node(plan);
    }

private:
    /// Apart from the recursion, whose frames must stay small.
    [[gnu::noinline]] void rewrite_node(Plan& plan) {
        if (needs_partners_first(plan)) find_partners_first(plan, query_, estimator_);
        if (!has_own_subquery(plan)) return;
        if (plan.as<Project>() || plan.as<Filter>()) return join_own_subqueries(plan);
        if (plan.as<Lateral>() && join_lateral(plan)) return;
        for_each_expression(plan, [&](Expression& expression) { simplify_subqueries(expression, planner_); });
    }

    bool needs_partners_first(const Plan& plan) const {
        const auto* join = plan.as<Join>();
        return join && join->kind != JoinKind::kInner && join->kind != JoinKind::kFull &&
               !either_keys_of(plan).empty() && !has_own_subquery(plan) && !is_volatile(plan) &&
               planner_.can_read_again(plan.inputs[join->kind == JoinKind::kRight]);
    }

    bool join_lateral(Plan& plan) {
        const Lateral& lateral = *plan.as<Lateral>();
        std::vector<ColumnId> columns = plan.inputs[0].output;
        std::optional<std::vector<Expression>> values =
            SubqueryJoiner(plan.inputs[0], planner_, query_, estimator_)
                .join_rows_of(lateral.rows, lateral.kind);
        if (!values) return false;
        Project project;
        for (const ColumnId id : columns) project.expressions.push_back(reference_to(id, query_));
        std::ranges::move(*values, std::back_inserter(project.expressions));
        std::ranges::copy(std::span(plan.output).last(values->size()), std::back_inserter(columns));
        plan.node = std::move(project);
        plan.output = std::move(columns);
        return true;
    }

    void join_own_subqueries(Plan& plan) {
        // A hash join may lose the order of its rows, so they are numbered and put back in it.
        const std::vector<ColumnId> output = plan.output;
        Plan rows = std::move(plan.inputs[0]);
        const bool is_sorted = is_sorted_on_request(rows);
        const ColumnId row_number = is_sorted ? number_rows(rows, query_) : 0;
        SubqueryJoiner joiner(rows, planner_, query_, estimator_);
        if (auto* project = plan.as<Project>()) {
            for (Expression& expression : project->expressions) {
                joiner.replace_subqueries(expression, false);
                simplify_subqueries(expression, planner_);
            }
        } else {
            filter(rows, std::move(plan.as<Filter>()->condition), joiner);
        }
        if (is_sorted && joiner.has_joined()) put_above(rows, Sort{{{row_number, {}}}});
        if (plan.as<Project>()) {
            plan.inputs[0] = std::move(rows);
        } else {
            plan = std::move(rows);
            project_to(plan, output, query_);
        }
    }

    void filter(Plan& rows, Expression condition, SubqueryJoiner& joiner) {
        Conjuncts conjuncts;
        split_conjuncts(std::move(condition), conjuncts);
        // The plain conjuncts go first, unless one that might fail relies on a subquery before it.
        Conjuncts later;
        for (Expression& conjunct : conjuncts) {
            const bool goes_first = !has_varying_subquery(conjunct) && (later.empty() || !can_fail(conjunct));
            goes_first ? add_filter(rows, std::move(conjunct)) : later.push_back(std::move(conjunct));
        }
        for (Expression& conjunct : later) {
            if (joiner.filter_by_join(conjunct)) continue;
            joiner.replace_subqueries(conjunct, true);
            if (rows.as<Join>()) narrow_outer_joins(rows, {&conjunct, 1});
            add_filter(rows, std::move(conjunct));
        }
    }

    /// After whatever tests the rows already.
    void add_filter(Plan& rows, Expression conjunct) {
        simplify_subqueries(conjunct, planner_);
        if (!rows.as<Filter>()) return put_above(rows, Filter{std::move(conjunct)});
        Expression& condition = rows.as<Filter>()->condition;
        if (!condition.as<And>()) condition = {TypeId::kBoolean, And{}, list_of(std::move(condition))};
        condition.args.push_back(std::move(conjunct));
    }

    SubqueryPlanner& planner_;
    Query& query_;
    Estimator& estimator_;
};

}  // namespace

void simplify_subqueries(Expression& expression, SubqueryPlanner& planner) {
    for (Expression& arg : expression.args) simplify_subqueries(arg, planner);
    if (auto* subquery = std::get_if<Subquery>(&expression.node)) planner.simplify(*subquery);
}

void turn_subqueries_into_joins(Plan& plan, SubqueryPlanner& planner, Query& query, Estimator& estimator) {
    SubqueryRewriter(planner, query, estimator).rewrite(plan);
}

}  // namespace sortie::engine
