#include "planner/optimizer/optimizer.hpp"

#include "planner/optimizer/column_pruning.hpp"
#include "planner/optimizer/constant_folding.hpp"
#include "planner/optimizer/filter_pushdown.hpp"
#include "planner/optimizer/late_columns.hpp"
#include "planner/optimizer/physical_plan.hpp"
#include "planner/optimizer/subquery_joins.hpp"

namespace sortie::engine {
namespace {

class Optimizer {
public:
    Optimizer(Query& query, const QuerySettings& settings, PlanningMeter& meter)
        : query_(query), settings_(settings), meter_(meter), estimator_(query, settings, meter.interrupt()) {}

    void optimize_plan(Plan& plan) {
        rewrite(plan);
        prune_columns(plan, query_);
        choose_physical_plan(plan, query_, settings_, estimator_);
        optimize_subqueries(plan);
    }

private:
    void rewrite(Plan& plan) {
        fold_constants(plan, meter_.interrupt());
        const std::vector<ColumnId> output = plan.output;
        delay_fallible_columns(plan, output, query_);
        project_to(plan, output, query_);
        push_filters_down(plan, query_, estimator_, meter_);
        turn_subqueries_into_joins(plan, query_, [&](Plan& joined) { rewrite(joined); });
    }

    /// Those that did not become joins are plans of their own.
    void optimize_subqueries(Plan& plan) {
        for_each_expression(plan, [&](Expression& expression) { optimize_subqueries(expression); });
        for (Plan& input : plan.inputs) optimize_subqueries(input);
    }

    void optimize_subqueries(Expression& expression) {
        for (Expression& arg : expression.args) optimize_subqueries(arg);
        auto* subquery = std::get_if<Subquery>(&expression.node);
        if (subquery == nullptr) return;
        auto plan = std::make_shared<Plan>(*subquery->plan);
        if (subquery->kind == Subquery::Kind::kExists) {
            put_above(*plan, Limit{integer_constant(TypeId::kBigint, 1)});
            project_to(*plan, {}, query_);
        }
        optimize_plan(*plan);
        subquery->plan = std::move(plan);
    }

    Query& query_;
    const QuerySettings& settings_;
    PlanningMeter& meter_;
    Estimator estimator_;
};

}  // namespace

void optimize(Query& query, const QuerySettings& settings, PlanningMeter& meter) {
    Optimizer optimizer(query, settings, meter);
    for (Plan& shared : query.shared) optimizer.optimize_plan(shared);
    optimizer.optimize_plan(query.root);
}

}  // namespace sortie::engine
