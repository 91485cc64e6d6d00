#include "planner/optimizer/optimizer.hpp"

#include "planner/optimizer/column_pruning.hpp"
#include "planner/optimizer/constant_folding.hpp"
#include "planner/optimizer/filter_pushdown.hpp"
#include "planner/optimizer/late_columns.hpp"
#include "planner/optimizer/subquery_joins.hpp"
#include "planner/physical/algorithms.hpp"
#include "planner/physical/common_parts.hpp"
#include "planner/physical/memory_layout.hpp"
#include "planner/physical/memory_shares.hpp"
#include "planner/physical/node_traits.hpp"

namespace sortie::engine {
namespace {

class Optimizer {
public:
    Optimizer(Query& query, PhysicalQuery& physical, const QuerySettings& settings, PlanningMeter& meter)
        : query_(query),
          physical_(physical),
          settings_(settings),
          meter_(meter),
          estimator_(query, settings, meter.interrupt()) {}

    PhysicalPlan optimize_plan(Plan& plan) {
        simplify(plan);
        return choose(plan);
    }

private:
    void simplify(Plan& plan) {
        rewrite(plan);
        prune_columns(plan, query_);
    }

    PhysicalPlan choose(Plan& plan) {
        PhysicalPlan chosen = choose_algorithms(plan, query_, settings_, estimator_);
        share_common_parts(chosen, query_);
        optimize_subqueries(chosen);
        return chosen;
    }

    void rewrite(Plan& plan) {
        fold_constants(plan, meter_.interrupt());
        const std::vector<ColumnId> output = plan.output;
        delay_fallible_columns(plan, output, query_);
        project_to(plan, output, query_);
        push_filters_down(plan, query_, estimator_, meter_);
        turn_subqueries_into_joins(plan, query_, [&](Plan& joined) { rewrite(joined); });
    }

    /// Those that did not become joins are plans of their own.
    void optimize_subqueries(PhysicalPlan& plan) {
        for_each_expression(plan, [&](Expression& expression) { optimize_subqueries(expression); });
        for (PhysicalPlan& input : plan.inputs) optimize_subqueries(input);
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
        simplify(*plan);
        // The expression keeps the logical plan, which says what outer columns it reads.
        Plan used_up = *plan;
        physical_.subplans.emplace(plan.get(), choose(used_up));
        subquery->plan = std::move(plan);
    }

    Query& query_;
    PhysicalQuery& physical_;
    const QuerySettings& settings_;
    PlanningMeter& meter_;
    Estimator estimator_;
};

void for_each_tree(PhysicalQuery& query, const std::function<void(PhysicalPlan&)>& visit) {
    visit(query.root);
    for (PhysicalPlan& shared : query.shared) visit(shared);
    for (auto& subplan : query.subplans) visit(subplan.second);
}

}  // namespace

PhysicalQuery optimize(Query query, Destination destination, std::size_t workspace,
                       const QuerySettings& settings, PlanningMeter& meter) {
    PhysicalQuery physical{.workspace = workspace};
    Optimizer optimizer(query, physical, settings, meter);
    for (Plan& shared : query.shared) physical.shared.push_back(optimizer.optimize_plan(shared));
    physical.root = optimizer.optimize_plan(query.root);
    physical.columns = std::move(query.columns);

    assign_shares(physical, settings);
    for_each_tree(physical, [&](PhysicalPlan& plan) { choose_partitioning(plan, settings); });
    cut_into_pipelines(physical, destination, settings);
    for_each_tree(physical, [&](PhysicalPlan& plan) { size_blocks(plan, physical, settings); });
    return physical;
}

}  // namespace sortie::engine
