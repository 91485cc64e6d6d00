// The order of the passes.
//
//   simplify   fold constants, push filters down, turn subqueries into joins, prune columns
//   choose     order the joins, pick algorithms
//   then       share out the memory, cut pipelines, size blocks
//
// A shared plan is simplified after its readers, which say what they need of it, and chosen before them.
#include "planner/optimizer/optimizer.hpp"

#include "planner/estimate/costs.hpp"
#include "planner/optimizer/column_pruning.hpp"
#include "planner/optimizer/domain.hpp"
#include "planner/optimizer/filter_pushdown.hpp"
#include "planner/optimizer/index_extremes.hpp"
#include "planner/optimizer/indexed_expressions.hpp"
#include "planner/optimizer/join_order.hpp"
#include "planner/optimizer/late_columns.hpp"
#include "planner/optimizer/repeated_rows.hpp"
#include "planner/optimizer/shared_readers.hpp"
#include "planner/optimizer/subquery_joins.hpp"
#include "planner/optimizer/union_limits.hpp"
#include "planner/physical/algorithms.hpp"
#include "planner/physical/common_parts.hpp"
#include "planner/physical/memory_layout.hpp"
#include "planner/physical/memory_shares.hpp"
#include "planner/physical/node_traits.hpp"
#include "planner/plan/constant_folding.hpp"

namespace sortie::engine {
namespace {

class Optimizer final : private SubqueryPlanner {
public:
    Optimizer(Query& query, PhysicalQuery& physical, const QuerySettings& settings, PlanningMeter& meter)
        : query_(query),
          physical_(physical),
          settings_(settings),
          meter_(meter),
          estimator_(query, settings, meter.interrupt()) {}

    void optimize_query() {
        const std::size_t written = query_.shared.size();
        if (written > 0) estimator_.look_closer();
        for (Plan& shared : query_.shared) estimator_.estimate_tree(shared);
        simplify_whole(query_.root);
        Plan afterwards{Project{std::move(query_.afterwards)}};
        simplify_loose_expressions(afterwards);
        // Its readers' filters are estimated against all the rows that it would have had.
        std::map<std::size_t, Estimate> unfiltered;
        for (std::size_t index = written; index-- > 0;) {
            Plan shared = std::move(query_.shared[index]);
            if (const Estimate all = shared.estimate; readers_.drop_unread_rows(index, shared))
                unfiltered[index] = all;
            readers_.drop_unread_columns(index, shared, query_);
            simplified_.push_back(index);
            simplify_whole(shared);
            query_.shared[index] = std::move(shared);
        }

        physical_.shared.resize(query_.shared.size());
        for (auto index = simplified_.rbegin(); index != simplified_.rend(); ++index) {
            physical_.shared[*index] = choose(query_.shared[*index]);
            query_.shared[*index].estimate =
                unfiltered.try_emplace(*index, physical_.shared[*index].estimate).first->second;
        }
        physical_.root = choose(query_.root);
        physical_.afterwards.node = std::move(*afterwards.as<Project>());
        choose_subplans(physical_.afterwards);
    }

private:
    /// With the shared plans that this makes of its parts.
    void simplify_whole(Plan& plan) {
        const std::size_t first_new = query_.shared.size();
        rewrite(plan);
        finish(plan);
        if (!query_.shared.empty()) readers_.note_readers_in(plan);
        for (std::size_t index = query_.shared.size(); index-- > first_new;) {
            readers_.drop_unread_columns(index, query_.shared[index], query_);
            finish(query_.shared[index]);
            readers_.note_readers_in(query_.shared[index]);
            simplified_.push_back(index);
        }
    }

    /// They have no rows to be joined with, so their subqueries run for each.
    void simplify_loose_expressions(Plan& project) {
        if (project.as<Project>()->expressions.empty()) return;
        fold_constants(project, meter_.interrupt(), query_.zone);
        may_share_ = false;
        simplify_all_subqueries(project);
        may_share_ = true;
        readers_.note_readers_in(project);
    }

    void finish(Plan& plan) {
        prune_columns(plan, query_);
        // Rewrites may have moved a subquery into a node that they made. That may now be in a shared plan,
        // which cannot read a later one.
        const bool could_share = std::exchange(may_share_, false);
        simplify_all_subqueries(plan);
        may_share_ = could_share;
    }

    void simplify_all_subqueries(Plan& plan) {
        for_each_expression(plan, [&](Expression& expression) { simplify_subqueries(expression, *this); });
        for (Plan& input : plan.inputs) simplify_all_subqueries(input);
    }

    void rewrite(Plan& plan) override {
        rewrite_without_subqueries(plan);
        turn_subqueries_into_joins(plan, *this, query_, estimator_);
    }

    void rewrite_without_subqueries(Plan& plan) {
        fold_constants(plan, meter_.interrupt(), query_.zone);
        const std::vector<ColumnId> output = plan.output;
        delay_fallible_columns(plan, output, query_);
        project_to(plan, output, query_);
        push_filters_down(plan, query_, estimator_, meter_);
        if (!settings_.enable_indexscan) return;
        use_indexed_expressions(plan, query_);
        limit_union_arms(plan);
        read_extremes_by_index(plan, query_, estimator_);
    }

    void simplify(Subquery& subquery) override {
        if (subquery.is_simplified) return;
        auto plan = std::make_shared<Plan>(*subquery.plan);
        if (subquery.kind == Subquery::Kind::kExists) {
            put_above(*plan, Limit{integer_constant(TypeId::kBigint, 1)});
            project_to(*plan, {}, query_);
        }
        ++subquery_depth_;
        rewrite(*plan);
        --subquery_depth_;
        finish(*plan);
        subquery.plan = std::move(plan);
        subquery.is_simplified = true;
    }

    bool is_cheaper_for_each_row(const Expression& expression, const Plan& rows, bool is_as_of) override {
        // If there are many more outer rows than expected, a join suffers much less.
        constexpr double kCaution = 4;
        constexpr double kFewestRowsAssumed = 16;
        constexpr double kCostOfJoinedRow = 4;
        const Subquery& subquery = *expression.as<Subquery>();
        const ColumnSet read = outer_columns(*subquery.plan);
        const double values = estimator_.count_groups({&*read.begin(), read.size()}, rows.estimate.rows);
        Plan plan = *subquery.plan;
        rewrite_without_subqueries(plan);
        const double each = kRunCost + arrange_joins(plan, {}, query_, settings_, estimator_);

        // A join reads each table once, and then each outer value's rows, even where the first would do.
        double tables = 0;
        double rows_for_each = 0;
        any_node(plan, [&](const Plan& node) {
            if (node.inputs.empty()) tables += node.estimate.rows;
            if (node.as<Filter>() && overlaps(columns_read(node), read)) rows_for_each += node.estimate.rows;
            return false;
        });
        const bool is_test =
            subquery.kind == Subquery::Kind::kExists || subquery.kind == Subquery::Kind::kAny;
        if (is_test && !has_node<Limit>(*subquery.plan)) rows_for_each = 0;
        const auto cautious = [](double count) { return count * kCaution + kFewestRowsAssumed; };
        if (is_as_of)
            return cautious(rows.estimate.rows) * each < sweep_join_cost(tables, 0, rows.estimate.rows, 0);
        return cautious(rows.estimate.rows) * each <
               2 * tables + cautious(values) * rows_for_each * kCostOfJoinedRow;
    }

    bool can_read_again(const Plan& plan) const override {
        // A shared plan runs once, where a subquery's part would be drawn again for each outer row.
        return is_repeatable(plan) ||
               (may_share_ && outer_columns(plan).empty() && (subquery_depth_ == 0 || !is_volatile(plan)));
    }

    PhysicalPlan choose(Plan& plan) {
        if (has_node<Join>(plan)) {
            arrange_joins(plan, {}, query_, settings_, estimator_);
            prune_columns(plan, query_);
            avoid_repeated_rows(plan);
        }
        // Groups by a computed key, such as a date's month, are mostly far fewer than its argument's values.
        if (any_node(plan, [](const Plan& node) {
                return node.as<Aggregate>() && !node.as<Aggregate>()->groups.empty();
            }))
            estimator_.look_closer();
        PhysicalPlan chosen = choose_algorithms(plan, physical_.workspace, query_, settings_, estimator_);
        share_common_parts(chosen, query_);
        choose_subplans(chosen);
        return chosen;
    }

    /// For the subqueries that did not become joins.
    void choose_subplans(PhysicalPlan& plan) {
        for_each_expression(plan, [&](Expression& expression) { choose_subplans(expression); });
        for (PhysicalPlan& input : plan.inputs) choose_subplans(input);
    }

    void choose_subplans(Expression& expression) {
        for (Expression& arg : expression.args) choose_subplans(arg);
        auto* subquery = std::get_if<Subquery>(&expression.node);
        if (subquery == nullptr) return;
        assert(subquery->is_simplified);
        // The expression keeps a logical plan, which says what outer columns it reads.
        Plan used_up = *subquery->plan;
        subquery->plan = std::make_shared<Plan>(used_up);
        physical_.subplans.emplace(subquery->plan.get(), choose(used_up));
    }

    Query& query_;
    PhysicalQuery& physical_;
    const QuerySettings& settings_;
    PlanningMeter& meter_;
    Estimator estimator_;
    SharedReaders readers_;
    /// The shared plans, each after all that read it.
    std::vector<std::size_t> simplified_;
    std::size_t subquery_depth_ = 0;
    bool may_share_ = true;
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
    Optimizer(query, physical, settings, meter).optimize_query();
    physical.columns = std::move(query.columns);

    assign_shares(physical, settings);
    for_each_tree(physical, [&](PhysicalPlan& plan) { choose_partitioning(plan, settings); });
    cut_into_pipelines(physical, destination, settings);
    for_each_tree(physical, [&](PhysicalPlan& plan) { size_blocks(plan, physical, settings); });
    return physical;
}

}  // namespace sortie::engine
