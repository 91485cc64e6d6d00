#include "planner/physical/algorithms.hpp"

#include "planner/estimate/costs.hpp"
#include "planner/physical/access_path.hpp"
#include "planner/physical/carry_over.hpp"
#include "planner/physical/group_limits.hpp"
#include "planner/physical/group_sorts.hpp"
#include "planner/physical/join_algorithms.hpp"
#include "planner/physical/node_traits.hpp"
#include "planner/physical/scan_bounds.hpp"
#include "planner/plan/aggregate_order.hpp"

namespace sortie::engine {
namespace {

constexpr double kRowsPerFewGroups = 8;
constexpr double kKeptPartOfWorkspace = 8;
constexpr double kBytesWorthPartitioning = 4 * kMiB;  // less sorts in cache anyway

/// Tells the sort right below a Limit, if there is one, that only its first rows are wanted.
void bound_sort_below(PhysicalPlan& plan) {
    const Limit& limit = *plan.as<Limit>();
    PhysicalPlan* input = plan.inputs.data();
    while (input->as<Project>()) input = input->inputs.data();
    auto* sort = input->as<physical::AnySort>();
    const std::optional<double> rows = rows_read_by(limit);
    if (!sort || !rows || *rows > kLargestSortBound) return;
    // A sort by more keys than the Limit's would drop rows that tie for the Limit.
    if (limit.ties.empty() || std::ranges::includes(set_of(limit.ties), set_of(columns_of(sort->keys))))
        sort->expected_bound = static_cast<std::size_t>(*rows);
}

void bound_source_below(PhysicalPlan& filter) {
    auto* scan = filter.as<Filter>() ? filter.inputs[0].as<physical::FunctionScan>() : nullptr;
    if (scan == nullptr || !scan->source->takes_bounds()) return;
    Conjuncts conjuncts;
    split_conjuncts(filter.as<Filter>()->condition, conjuncts);
    scan->bounds = find_scan_bounds(scan->fields, filter.inputs[0].output, conjuncts);
}

class AlgorithmChooser {
public:
    AlgorithmChooser(std::size_t workspace, Query& query, const QuerySettings& settings, Estimator& estimator)
        : workspace_(workspace), query_(query), settings_(settings), estimator_(estimator) {}

    PhysicalPlan choose(Plan& plan, const Wish& wish) {
        if (plan.as<Filter>() && plan.inputs[0].as<Scan>()) return choose_for(Scan(), plan, wish);
        return std::visit([&](const auto& node) { return choose_for(node, plan, wish); }, plan.node);
    }

private:
    /// For the nodes that can run in only one way.
    template <class Node>
    PhysicalPlan choose_for(const Node&, Plan& plan, const Wish& wish) {
        PhysicalPlan chosen = carry_over<Node>(plan, choose_inputs(plan, wish), estimator_);
        limit_groups_below(chosen, query_, estimator_);
        bound_source_below(chosen);
        return chosen;
    }

    PhysicalPlan choose_for(const SourceScan&, Plan& plan, const Wish&) {
        return carry_over<SourceScan, physical::FunctionScan>(plan, {}, estimator_);
    }

    std::vector<PhysicalPlan> choose_inputs(Plan& plan, const Wish& wish) {
        std::vector<PhysicalPlan> inputs;
        inputs.reserve(plan.inputs.size());
        for (Plan& input : plan.inputs) inputs.push_back(choose(input, wish_below(plan, wish)));
        return inputs;
    }

    PhysicalPlan choose_for(const Scan&, Plan& plan, const Wish& wish) {
        return choose_access_path(plan, {}, wish, allowed_index_use(settings_), estimator_);
    }

    PhysicalPlan choose_for(const Join&, Plan& plan, const Wish& wish) {
        return choose_join(plan, wish, step_, std::bind_front(&AlgorithmChooser::choose, this), query_,
                           estimator_);
    }

    PhysicalPlan choose_for(const RecursiveUnion& recursion, Plan& plan, const Wish&) {
        std::vector<PhysicalPlan> inputs;
        const auto outer = std::exchange(step_, std::nullopt);
        inputs.push_back(choose(plan.inputs[0], {}));
        step_ = {recursion.id, static_cast<double>(workspace_) / kKeptPartOfWorkspace};
        inputs.push_back(choose(plan.inputs[1], {}));
        step_ = outer;
        return carry_over<RecursiveUnion>(plan, std::move(inputs), estimator_);
    }

    PhysicalPlan choose_for(const Sort& sort, Plan& plan, const Wish& wish) {
        PhysicalPlan chosen = choose(plan.inputs[0], wish_below(plan, wish));
        ensure_order(chosen, sort.keys, sort.stable);
        estimator_.estimate_node(plan);
        return chosen;
    }

    PhysicalPlan choose_for(const Limit& limit, Plan& plan, const Wish&) {
        // Below the Project, the Limit spares it the rows that nobody will see.
        if (plan.inputs[0].as<Project>() && limit.ties.empty()) {
            put_above(plan.inputs[0].inputs[0], std::move(*plan.as<Limit>()));
            remove_top(plan);
            return choose(plan, {});
        }
        PhysicalPlan chosen =
            carry_over<Limit>(plan, list_of(choose(plan.inputs[0], wish_below(plan, {}))), estimator_);
        bound_sort_below(chosen);
        return chosen;
    }

    PhysicalPlan choose_for(const Aggregate& aggregate, Plan& plan, const Wish& wish) {
        const bool shows_order = shows_input_order(aggregate);
        const bool can_hash = settings_.enable_hashagg && !is_ordered(aggregate) && !shows_order;
        Wish below;
        if (!can_hash || (!aggregate.groups.empty() && (wish.rows || is_cheaper_by_index(plan, wish))))
            below.order = grouping_order(aggregate.groups, wish.order);
        if (!shows_order && !aggregate.groups.empty()) below.rows = wish.rows;
        PhysicalPlan input = choose(plan.inputs[0], below);

        const ColumnSet fixed = fixed_columns(input);
        const Ordering arriving = significant_keys(input.order, fixed);
        const Ordering order = significant_keys(grouping_order(aggregate.groups, arriving), fixed);
        const std::size_t presorted = shared_prefix(arriving, order);
        if (can_hash && presorted < order.size())
            return carry_over<Aggregate, physical::HashAggregate>(plan, list_of(std::move(input)),
                                                                  estimator_);

        ensure_order(input, presorted > 0 ? order : grouping_order(aggregate.groups, wish.order),
                     shows_order);
        // Sorting a few groups afterwards costs less than keeping them in order.
        const bool has_few_groups = estimator_.count_groups(aggregate.groups, input.estimate.rows) <
                                    input.estimate.rows / kRowsPerFewGroups;
        if (has_few_groups || shared_prefix(input.order, wish.order) == 0)
            free_group_order(input, aggregate.groups);

        PhysicalPlan chosen =
            carry_over<Aggregate, physical::SortedAggregate>(plan, list_of(std::move(input)), estimator_);
        plan_group_sorts(chosen, fixed, query_);
        return chosen;
    }

    /// Whether reading an aggregate's groups one after another from an index beats hashing them.
    bool is_cheaper_by_index(Plan& plan, const Wish& wish) {
        const std::vector<ColumnId>& groups = plan.as<Aggregate>()->groups;
        Plan& input = plan.inputs[0];
        if (!settings_.enable_indexscan || !reads_indexed_table(input)) return false;
        std::optional<TableRead> read = as_table_read(input, {}, {grouping_order(groups, wish.order)});
        if (!read || read->wish.order.size() < groups.size()) return false;
        estimator_.estimate_tree(input);
        const AccessCost ordered = cost_of_access(*read, IndexUse::kIfCheaper, estimator_);
        if (!ordered.is_in_order) return false;
        read->wish = {};
        const auto [rows, width, unused] = input.estimate;
        return ordered.cost + rows * kSortedAggregateCost <
               cost_of_access(*read, IndexUse::kIfCheaper, estimator_).cost +
                   hash_aggregate_cost(rows, estimator_.count_groups(groups, rows), width);
    }

    PhysicalPlan choose_for(const Window& window, Plan& plan, const Wish& wish) {
        const auto order_like = [&](const Ordering& preferred) {
            Ordering order = grouping_order(window.partition, preferred);
            order.insert(order.end(), window.order.begin(), window.order.end());
            return order;
        };
        PhysicalPlan input = choose(plan.inputs[0], {order_like({})});
        ensure_order(input, order_like(input.order), false);
        // Under a LIMIT, the first partitions may be enough.
        if ((window.partition.empty() || !wish.rows) && has_partition_to_divide(window, input.estimate))
            return carry_over<Window, physical::DividedWindow>(plan, list_of(std::move(input)), estimator_);
        if (shared_prefix(input.order, wish.order) == 0) free_group_order(input, window.partition);
        return carry_over<Window>(plan, list_of(std::move(input)), estimator_);
    }

    /// Whether the largest would be about all that one worker has to do, or more.
    bool has_partition_to_divide(const Window& window, Estimate input) const {
        constexpr double kNearlyAll = 0.8;
        const auto workers = static_cast<double>(settings_.most_workers());
        if (workers == 1) return false;
        if (window.partition.empty()) return true;
        double largest = 1;
        for (const ColumnId id : window.partition) {
            const ColumnFacts facts = estimator_.facts_of(id);
            const bool has_common = facts.statistics != nullptr && !facts.statistics->common.empty();
            largest *= std::max(facts.null_share, has_common ? facts.statistics->common[0].share : 0);
        }
        largest = std::max(largest, 1 / estimator_.count_groups(window.partition, input.rows));
        const bool is_large = settings_.force_parallel ||
                              input.rows * std::max(input.width, kLeastRowWork) >= kBytesWorthPartitioning;
        return is_large && largest * workers >= kNearlyAll;
    }

    /// Puts above a chosen plan whatever sort it still needs to be in this order.
    void ensure_order(PhysicalPlan& plan, const Ordering& order, bool stable) {
        const ColumnSet fixed = fixed_columns(plan);
        const Ordering keys = significant_keys(order, fixed);
        const std::size_t presorted = shared_prefix(significant_keys(plan.order, fixed), keys);
        if (presorted == keys.size()) return;

        const physical::AnySort sort{{keys, stable}};
        if (presorted > 0 && settings_.enable_incremental_sort) {
            put_above(plan, physical::IncrementalSort{sort, presorted});
            count_groups(plan, presorted);
        } else {
            put_above(plan, physical::FullSort{sort});
        }
        plan.order = keys;
    }

    /// Lets a node's input, if it is a sort of many rows, deliver the groups in any order.
    void free_group_order(PhysicalPlan& input, std::span<const ColumnId> groups) {
        const auto* sort = input.as<physical::FullSort>();
        if (!sort || sort->stable || !settings_.enable_hashagg) return;
        const double bytes = std::max(source_bytes(input.inputs[0]), source_bytes(input));
        const std::size_t keys = leading_keys_among(sort->keys, groups);
        if (keys == 0 || (bytes < kBytesWorthPartitioning && !settings_.force_parallel)) return;
        input.node = physical::GroupedSort{*sort, keys};
        count_groups(input, keys);
    }

    void count_groups(PhysicalPlan& sort, std::size_t keys) const {
        const std::vector<ColumnId> columns = columns_of(sort.as<Sort>()->keys);
        sort.estimate.groups = estimator_.count_groups(std::span(columns).first(keys), sort.estimate.rows);
    }

    std::size_t workspace_;
    std::optional<RecursiveStep> step_;
    Query& query_;
    const QuerySettings& settings_;
    Estimator& estimator_;
};

}  // namespace

PhysicalPlan choose_algorithms(Plan& plan, std::size_t workspace, Query& query, const QuerySettings& settings,
                               Estimator& estimator) {
    return AlgorithmChooser(workspace, query, settings, estimator).choose(plan, {});
}

}  // namespace sortie::engine
