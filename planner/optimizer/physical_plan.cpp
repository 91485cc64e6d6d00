#include "planner/optimizer/physical_plan.hpp"

#include <algorithm>

#include "planner/optimizer/access_path.hpp"
#include "planner/optimizer/group_limits.hpp"
#include "planner/optimizer/ordering_rules.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "planner/plan/divisibility.hpp"

namespace sortie::engine {
namespace {

// As multiples of reading a row in a heap scan.
constexpr double kLookupCost = 300;
constexpr double kHashedRowCost = 6;

constexpr double kRowsPerFewGroups = 8;

/// How many rows a Limit reads, or a guess at it.
std::optional<double> rows_read_by(const Limit& limit) {
    constexpr std::int64_t kUnknownRows = 100;
    if (!limit.count || is_null_constant(*limit.count)) return {};
    const auto rows_of = [](const Expression& count) {
        return is_null_constant(count)
                   ? 0
                   : static_cast<double>(integer_value(count).value_or(std::int64_t{kUnknownRows}));
    };
    return std::max(rows_of(*limit.count) + (limit.offset ? rows_of(*limit.offset) : 0), 1.0);
}

Plan* find_scan_under_projects(Plan& plan) {
    if (plan.as<Project>()) return find_scan_under_projects(plan.inputs[0]);
    return plan.as<Scan>() || (plan.as<Filter>() && plan.inputs[0].as<Scan>()) ? &plan : nullptr;
}

class PhysicalPlanner {
public:
    PhysicalPlanner(Query& query, const QuerySettings& settings, Estimator& estimator)
        : query_(query), settings_(settings), estimator_(estimator) {}

    void choose(Plan& plan, const Wish& wish) {
        if (find_scan_under_projects(plan) == &plan) {
            choose_scan(plan, {}, wish);
        } else if (plan.as<Sort>()) {
            choose_sort(plan, wish);
        } else if (plan.as<Limit>()) {
            choose_limit(plan);
        } else {
            if (plan.as<Aggregate>()) {
                choose_aggregate(plan, wish);
            } else if (plan.as<Window>()) {
                choose_window(plan, wish);
            } else if (plan.as<Join>()) {
                choose_join(plan);
            } else {
                for (Plan& input : plan.inputs) choose(input, wish_below(plan, wish));
                limit_groups_below(plan, query_, estimator_);
            }
            finish(plan);
        }
    }

private:
    void finish(Plan& plan) {
        estimator_.estimate_node(plan);
        plan.order = delivered_order(plan);
    }

    static Wish wish_below(const Plan& plan, const Wish& wish) {
        if (plan.as<Filter>()) return {wish.order};
        if (!plan.as<Project>()) return {};
        Wish below{order_below_project(plan, wish.order), wish.rows};
        // Rows that must all be sorted by something computed here will all be read.
        if (below.order.empty() && !wish.order.empty()) below.rows.reset();
        return below;
    }

    double choose_scan(Plan& plan, Conjuncts conjuncts, const Wish& wish) {
        if (auto* filter = plan.as<Filter>()) {
            Conjuncts own;
            split_conjuncts(std::move(filter->condition), own);
            conjuncts.insert(conjuncts.begin(), std::move_iterator(own.begin()),
                             std::move_iterator(own.end()));
            remove_top(plan);
        }
        return choose_access_path(plan, std::move(conjuncts), wish, settings_.enable_indexscan, estimator_);
    }

    /// Puts above a chosen plan whatever sort it still needs to be in this order.
    void ensure_order(Plan& plan, const Ordering& order, bool stable) {
        const ColumnSet fixed = fixed_columns(plan);
        Ordering keys = significant_keys(order, fixed);
        const std::size_t presorted = shared_prefix(significant_keys(plan.order, fixed), keys);
        if (presorted == keys.size()) return;
        put_above(plan, Sort{std::move(keys), settings_.enable_incremental_sort ? presorted : 0, stable});
        finish(plan);
    }

    /// Lets the node's sort, if it has one of a large table, deliver the groups in any order.
    void free_group_order(Plan& node, std::span<const ColumnId> groups) {
        Plan& input = node.inputs[0];
        auto* sort = input.as<Sort>();
        if (!sort || sort->stable || !settings_.enable_hashagg || !runs_on_any_thread(node) ||
            divisible_pages(input.inputs[0]) < 2 * kPagesPerLane)
            return;
        sort->group_keys = leading_keys_among(sort->keys, groups);
        finish(input);
    }

    void choose_sort(Plan& plan, const Wish& wish) {
        const Sort sort = *plan.as<Sort>();
        remove_top(plan);
        const bool is_read_in_order = starts_with(sort.keys, wish.order);
        choose(plan, {sort.keys, is_read_in_order ? wish.rows : std::nullopt});
        ensure_order(plan, sort.keys, sort.stable);
    }

    void choose_limit(Plan& plan) {
        // Below the Project, the Limit spares it the rows that nobody will see.
        if (plan.inputs[0].as<Project>() && plan.as<Limit>()->ties.empty()) {
            Limit limit = std::move(*plan.as<Limit>());
            remove_top(plan);
            put_above(plan.inputs[0], std::move(limit));
            return choose(plan, {});
        }
        choose(plan.inputs[0], {{}, rows_read_by(*plan.as<Limit>())});
        finish(plan);
    }

    void choose_aggregate(Plan& plan, const Wish& wish) {
        Aggregate& aggregate = *plan.as<Aggregate>();
        Plan& input = plan.inputs[0];
        const bool shows_input_order = std::ranges::any_of(aggregate.calls, [](const AggregateCall& call) {
            return concatenates(call) && call.order.empty();
        });
        // States that grow with their group cannot be left in a hash table that has run out of memory.
        const bool can_hash = settings_.enable_hashagg && !is_ordered(aggregate) && !shows_input_order;

        Wish below;
        if (!can_hash || (wish.rows && !aggregate.groups.empty()))
            below.order = grouping_order(aggregate.groups, wish.order);
        if (can_hash) below.rows = aggregate.groups.empty() ? std::nullopt : wish.rows;
        if (!can_hash && !shows_input_order && !aggregate.groups.empty() && wish.rows) below.rows = wish.rows;
        choose(input, below);

        const ColumnSet fixed = fixed_columns(input);
        const Ordering arriving = significant_keys(input.order, fixed);
        Ordering order = significant_keys(grouping_order(aggregate.groups, arriving), fixed);
        const std::size_t presorted = shared_prefix(arriving, order);
        aggregate.hashed = can_hash && presorted < order.size();
        if (aggregate.hashed) return;
        ensure_order(input, presorted > 0 ? order : grouping_order(aggregate.groups, wish.order),
                     shows_input_order);

        // Sorting a few groups afterwards costs less than keeping them in order.
        const bool has_few_groups = estimator_.count_groups(aggregate.groups, input.estimate.rows) <
                                    input.estimate.rows / kRowsPerFewGroups;
        if (has_few_groups || shared_prefix(input.order, wish.order) == 0)
            free_group_order(plan, aggregate.groups);

        ColumnSet constant_in_group = set_of(aggregate.groups);
        constant_in_group.insert(fixed.begin(), fixed.end());
        aggregate.presorted = significant_keys(input.order, constant_in_group);
        // DISTINCT is indifferent to direction.
        for (AggregateCall& call : aggregate.calls) {
            if (call.distinct && !depends_on_direction(call) && call.order.size() == 1 &&
                !aggregate.presorted.empty() && aggregate.presorted[0].column == call.order[0].column) {
                call.order[0] = aggregate.presorted[0];
            }
        }
    }

    void choose_window(Plan& plan, const Wish& wish) {
        const Window& window = *plan.as<Window>();
        const auto order_like = [&](const Ordering& preferred) {
            Ordering order = grouping_order(window.partition, preferred);
            order.insert(order.end(), window.order.begin(), window.order.end());
            return order;
        };
        choose(plan.inputs[0], {order_like({})});
        ensure_order(plan.inputs[0], order_like(plan.inputs[0].order), false);
        if (shared_prefix(plan.inputs[0].order, wish.order) == 0) free_group_order(plan, window.partition);
    }

    void choose_join(Plan& plan) {
        Join& join = *plan.as<Join>();
        const ColumnSet left = set_of(plan.inputs[0].output);
        const ColumnSet right = set_of(plan.inputs[1].output);
        choose(plan.inputs[0], {});
        if (choose_lookup(plan)) return;
        choose(plan.inputs[1], {});

        Conjuncts rest;
        for (Expression& conjunct : take_conjuncts(join.condition)) {
            if (std::optional<JoinKey> key = as_join_key(conjunct, left, right)) {
                join.keys.push_back(std::move(*key));
            } else {
                rest.push_back(std::move(conjunct));
            }
        }
        join.condition = join_conjuncts(std::move(rest));
        for (JoinKey& key : join.keys) {
            make_column(key.left, plan.inputs[0]);
            make_column(key.right, plan.inputs[1]);
        }
        const auto bytes = [](const Plan& input) { return input.estimate.rows * input.estimate.width; };
        if (!keeps_left_rows_only(join.kind) && bytes(plan.inputs[0]) < bytes(plan.inputs[1]))
            swap_sides(plan);
    }

    void make_column(Expression& key, Plan& input) {
        key = reference_to(add_computed_column(input, std::move(key), query_), query_);
        finish(input);
    }

    static void swap_sides(Plan& plan) {
        Join& join = *plan.as<Join>();
        std::swap(plan.inputs[0], plan.inputs[1]);
        for (JoinKey& key : join.keys) std::swap(key.left, key.right);
        if (join.kind == JoinKind::kLeft || join.kind == JoinKind::kRight) {
            join.kind = join.kind == JoinKind::kLeft ? JoinKind::kRight : JoinKind::kLeft;
        }
    }

    /// Makes the join look up each left row in an index, if that beats reading the right input once.
    bool choose_lookup(Plan& plan) {
        Join& join = *plan.as<Join>();
        const bool can_look_up =
            join.kind != JoinKind::kRight && join.kind != JoinKind::kFull && join.kind != JoinKind::kMark;
        if (!can_look_up || !join.condition || has_subquery(*join.condition) ||
            !find_scan_under_projects(plan.inputs[1]) || is_volatile(plan.inputs[1]))
            return false;

        Plan right = plan.inputs[1];
        Expression condition = *join.condition;
        std::vector<Plan*> projects;
        Plan* scan = &right;
        for (; scan->as<Project>(); scan = scan->inputs.data()) {
            substitute(condition, definitions_of(*scan));
            projects.push_back(scan);
        }
        if (has_subquery(condition) || is_volatile(condition)) return false;
        Plan whole = *scan;
        const double read_once = choose_scan(whole, {}, {}) + whole.estimate.rows * kHashedRowCost;
        Conjuncts conjuncts;
        split_conjuncts(std::move(condition), conjuncts);
        const double each = choose_scan(*scan, std::move(conjuncts), {}) + kLookupCost;
        const bool uses_index =
            (scan->as<Scan>() ? scan : scan->inputs.data())->as<Scan>()->access.has_value();
        if (!uses_index || plan.inputs[0].estimate.rows * each >= read_once) return false;

        for (; !projects.empty(); projects.pop_back()) finish(*projects.back());
        plan.inputs[1] = std::move(right);
        join.condition.reset();
        join.lookup = true;
        return true;
    }

    Query& query_;
    const QuerySettings& settings_;
    Estimator& estimator_;
};

}  // namespace

void choose_physical_plan(Plan& plan, Query& query, const QuerySettings& settings, Estimator& estimator) {
    PhysicalPlanner(query, settings, estimator).choose(plan, {});
}

}  // namespace sortie::engine
