// Each tree of joins is taken apart (join_graph.hpp), and its relations are arranged first. The cheapest tree
// over them is then sought (join_search.hpp), and built as plan nodes again.

#include "planner/optimizer/join_order.hpp"

#include "planner/estimate/costs.hpp"
#include "planner/optimizer/early_aggregation.hpp"
#include "planner/optimizer/either_key.hpp"
#include "planner/optimizer/existence.hpp"
#include "planner/optimizer/join_search.hpp"
#include "planner/physical/access_path.hpp"
#include "planner/physical/ordering_rules.hpp"

namespace sortie::engine {
namespace {

constexpr double kUnknownSubqueryCost = 100 * kRunCost;
// Rows that pass may not be spread evenly, and then a LIMIT is reached much later than expected.
constexpr double kCautionUnderLimit = 4;
constexpr std::size_t kMostLeadersTried = 8;
constexpr double kPairsWorthHashing = 1000;

class JoinArranger {
public:
    JoinArranger(Query& query, const QuerySettings& settings, Estimator& estimator)
        : query_(query), settings_(settings), estimator_(estimator) {}

    double arrange(Plan& plan, const Wish& wish) {
        if (is_join_tree(plan)) return arrange_tree(plan, wish);
        if (plan.as<Scan>() || (plan.as<Filter>() && plan.inputs[0].as<Scan>())) {
            estimator_.estimate_tree(plan);
            const TableRead read = *as_table_read(plan, {}, wish);
            return cost_of_access(read, allowed_index_use(settings_), estimator_).cost + subquery_cost(plan);
        }
        const Wish below = wish_below(plan, wish);
        double cost = 0;
        for (Plan& input : plan.inputs) cost += arrange(input, below);
        estimator_.estimate_node(plan);
        cost += own_cost(plan) + subquery_cost(plan);
        if (below.order.empty()) cost += cost_of_order(plan.estimate.rows, wish);
        if (plan.as<Aggregate>() && settings_.enable_hashagg) aggregate_early(plan, query_, estimator_);
        return cost;
    }

private:
    static double cost_of_order(double rows, const Wish& wish) {
        return wish.order.empty() ? 0 : sort_cost(rows, wish.rows.value_or(rows));
    }

    static double own_cost(const Plan& plan) {
        if (plan.inputs.empty()) return plan.estimate.rows;
        const Estimate input = plan.inputs[0].estimate;
        if (plan.as<Aggregate>()) return hash_aggregate_cost(input.rows, plan.estimate.rows, input.width);
        return plan.as<Window>() ? sort_cost(input.rows, input.rows) : 0;
    }

    static double subquery_cost(const Plan& plan) {
        const bool varies = any_own_expression(plan, has_varying_subquery);
        return varies && !plan.inputs.empty() ? plan.inputs[0].estimate.rows * kUnknownSubqueryCost : 0;
    }

    /// Not inlined, because the frames of the recursion must stay small.
    [[gnu::noinline]] double arrange_tree(Plan& plan, const Wish& wish) {
        const std::vector<ColumnId> output = plan.output;
        const auto graph = std::make_unique<JoinGraph>(std::move(plan), query_);
        std::vector<double> costs;
        for (JoinGraph::Relation& relation : graph->relations) costs.push_back(arrange(relation.plan, {}));
        const double cost = choose_tree(*graph, costs, wish, plan);
        // A join can pick its own columns, except that a mark comes last.
        if (!graph->computed.empty() || !plan.as<Join>() || plan.as<Join>()->kind == JoinKind::kMark) {
            Project columns;
            for (const ColumnId id : output)
                substitute(columns.expressions.emplace_back(reference_to(id, query_)), graph->computed);
            put_above(plan, std::move(columns));
        }
        plan.output = output;
        estimator_.estimate_node(plan);
        return cost;
    }

    [[gnu::noinline]] double choose_tree(JoinGraph& graph, std::span<const double> own_costs,
                                         const Wish& wish, Plan& plan) {
        JoinCosts costs(graph, own_costs, settings_.enable_indexscan, estimator_);
        JoinSearch search(costs, graph.relations.size(), estimator_.interrupt());
        const JoinTree* best = &search.cheapest();
        double best_cost = best->cost + cost_of_order(best->rows, wish);

        // Under a LIMIT, lookups need go only as far as it takes, if one table's index has the order.
        std::optional<double> share_wanted;
        for (std::size_t i = 0, tried = 0;
             wish.rows && i < graph.relations.size() && tried < kMostLeadersTried; ++i) {
            const Plan& leader = graph.relations[i].plan;
            const double share = *wish.rows * kCautionUnderLimit / best->rows;
            if (share >= 1 ||
                leading_keys_among(wish.order, leader.output) < std::min<std::size_t>(wish.order.size(), 1))
                continue;
            Wish own{wish.order, std::max(leader.estimate.rows * share, 1.0)};
            own.order.resize(leading_keys_among(wish.order, leader.output));
            const std::optional<TableRead> read = as_table_read(leader, {}, own);
            if (!read || (read->wish.order.empty() && !wish.order.empty())) continue;
            ++tried;
            const JoinTree* lookups = search.lookups_from(i);
            if (lookups == nullptr) continue;
            // Rows that tie on the leader's keys are all needed to sort by the others.
            const double tied = own.order.size() < wish.order.size()
                                    ? 1 / estimator_.count_groups(columns_of(own.order), leader.estimate.rows)
                                    : 0;
            const double cost = cost_of_access(*read, IndexUse::kIfCheaper, estimator_).cost +
                                (lookups->cost - own_costs[i]) * (share + tied);
            if (cost >= best_cost) continue;
            best = lookups;
            best_cost = cost;
            share_wanted = share;
        }
        plan = build(*best, graph, costs, share_wanted);
        return best_cost;
    }

    Plan build(const JoinTree& tree, JoinGraph& graph, const JoinCosts& costs,
               std::optional<double> share_wanted) {
        if (tree.left == nullptr) return std::move(graph.relations[tree.relation].plan);
        Plan plan = build(*tree.left, graph, costs, share_wanted);
        Plan right = build(*tree.right, graph, costs, {});
        join(plan, std::move(right), tree, graph, costs.conditions_of(*tree.left, *tree.right), share_wanted);
        return plan;
    }

    [[gnu::noinline]] void join(Plan& plan, Plan&& right, const JoinTree& tree, JoinGraph& graph,
                                Conjuncts conditions, std::optional<double> share_wanted) {
        JoinGraph::Relation* attached = tree.right->left ? nullptr : &graph.relations[tree.right->relation];
        if (attached && !attached->attachment) attached = nullptr;
        Join how = attached ? std::move(*attached->attachment)
                            : Join{JoinKind::kInner, join_conjuncts(std::exchange(conditions, {}))};
        how.method = tree.method;
        if (share_wanted) how.left_rows_wanted = std::max(tree.left->rows * *share_wanted, 1.0);
        if (tree.is_driven_by_right) {
            aggregate_by(right, keys_read(*how.condition, right), {}, query_);
            estimator_.estimate_node(right);
            std::swap(plan, right);
            how.kind = JoinKind::kInner;
            how.method = JoinMethod::kLookUpRight;
        }
        const bool is_hashed = how.method == JoinMethod::kHashRight || how.method == JoinMethod::kHashLeft;
        const bool is_inner = how.kind == JoinKind::kInner;
        join_with(plan, std::move(right), std::move(how));
        if (attached && attached->mark) plan.output.push_back(*attached->mark);
        if (is_hashed && is_inner && tree.left->rows * tree.right->rows > kPairsWorthHashing &&
            !either_keys_of(plan).empty())
            hash_either_key(plan, query_, estimator_);
        if (is_hashed && tree.method == JoinMethod::kHashRight && settings_.enable_hashagg)
            sum_up_right(plan, query_, estimator_);
        estimator_.estimate_node(plan);
        if (conditions.empty()) return;
        filter_by(plan, std::move(conditions));
        estimator_.estimate_node(plan);
    }

    static std::vector<ColumnId> keys_read(const Expression& condition, const Plan& side) {
        std::vector<ColumnId> keys;
        std::ranges::set_intersection(columns_read(condition), set_of(side.output), std::back_inserter(keys));
        return keys;
    }

    Query& query_;
    const QuerySettings& settings_;
    Estimator& estimator_;
};

}  // namespace

double arrange_joins(Plan& plan, const Wish& wish, Query& query, const QuerySettings& settings,
                     Estimator& estimator) {
    estimator.look_closer();
    return JoinArranger(query, settings, estimator).arrange(plan, wish);
}

}  // namespace sortie::engine
