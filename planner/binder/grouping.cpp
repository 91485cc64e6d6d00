#include "planner/binder/grouping.hpp"

#include <algorithm>

#include "planner/binder/projection.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

void add_key_once(Ordering& order, SortKey key) {
    if (!contains(order, key.column, &SortKey::column)) order.push_back(key);
}

/// The columns that a view or a subquery computes, and might fail to.
void add_fallible_columns(const Plan& plan, ColumnSet& columns) {
    const auto* project = plan.as<Project>();
    if (!project && !plan.as<Filter>() && !plan.as<Join>()) return;
    for (const Plan& input : plan.inputs) add_fallible_columns(input, columns);
    for (std::size_t i = 0; project && i < plan.output.size(); ++i) {
        const Expression& value = project->expressions[i];
        if (can_fail_for_some_rows(value) || overlaps(columns_read(value), columns))
            columns.insert(plan.output[i]);
    }
}

/// Makes a FILTER a column, and keeps arguments that might fail away from the rows it rejects.
void compute_filter(PendingCall& pending, bool filters_order, const Plan& plan, Projection& projection,
                    const Query& query) {
    if (!pending.filter) return;
    const ColumnId filter = pending.call.filter.emplace(projection.column_for(std::move(*pending.filter)));
    ColumnSet fallible;
    add_fallible_columns(plan, fallible);
    const auto guard = [&](Expression& value) {
        const ColumnSet read = columns_read(value);
        if (read.empty() || !(can_fail(value) || overlaps(read, fallible))) return;
        const Type type = value.type;
        value = {type, Case{},
                 list_of(reference_to(filter, query), std::move(value), Expression{type, Constant{}})};
    };
    std::ranges::for_each(pending.args, guard);
    if (!filters_order) return;
    for (SortValue& key : pending.order) guard(key.value);
}

void compute_arguments(PendingCall& pending, Projection& projection) {
    AggregateCall& call = pending.call;
    for (const Expression& arg : pending.args) call.args.push_back(projection.column_for(arg));
    for (SortValue& key : pending.order) {
        // A volatile key is still the same value as the argument that it repeats.
        const auto arg = std::ranges::find_if(
            pending.args, [&](const Expression& own) { return same_expression(own, key.value); });
        add_key_once(call.order, {arg != pending.args.end()
                                      ? call.args[static_cast<std::size_t>(arg - pending.args.begin())]
                                      : projection.column_for(std::move(key.value)),
                                  key.direction});
    }
    for (std::size_t i = 0; call.distinct && i < call.args.size(); ++i) {
        if (call.order.empty() || !pending.args[i].as<Constant>()) add_key_once(call.order, {call.args[i]});
    }
}

/// Rewrites what is computed after grouping.
class GroupedRewriter {
public:
    GroupedRewriter(const QueryBlock& block, const Plan& input, const Query& query)
        : block_(block), input_(set_of(input.output)), query_(query) {}

    void add_key(Expression key, ColumnId id) {
        add_once(groups_, id);
        if (!key.as<Constant>()) keys_.emplace_back(std::move(key), id);
    }

    void rewrite(Expression& expression) {
        replace_keys(expression);
        for (const ColumnId id : columns_read(expression)) {
            if (!input_.contains(id) || contains(groups_, id)) continue;
            if (!is_fixed_by_primary_key(id)) fail_ungrouped(id);
            groups_.push_back(id);
        }
    }

    const std::vector<ColumnId>& groups() const { return groups_; }

private:
    void replace_keys(Expression& expression) const {
        for (const auto& [key, id] : keys_) {
            if (!same_expression(key, expression)) continue;
            expression = reference_to(id, query_);
            return;
        }
        for (Expression& arg : expression.args) replace_keys(arg);
    }

    bool is_fixed_by_primary_key(ColumnId id) const {
        return std::ranges::any_of(block_.scope.primary_keys, [&](const Scope::PrimaryKey& table) {
            return contains(table.columns, id) && std::ranges::includes(set_of(groups_), set_of(table.key));
        });
    }

    [[noreturn]] void fail_ungrouped(ColumnId id) const {
        const ScopeColumn* column = block_.scope.find(id);
        if (column == nullptr)
            fail(sqlstate::kFeatureNotSupported,
                 "a set-returning function beside an aggregate is not supported");
        const auto use = block_.first_use.find(id);
        throw Error(
            sqlstate::kGroupingError,
            fmt::format(
                "column \"{}{}{}\" must appear in the GROUP BY clause or be used in an aggregate function",
                column->table, column->table.empty() ? "" : ".", column->name),
            use == block_.first_use.end() ? std::nullopt : std::optional(use->second));
    }

    const QueryBlock& block_;
    ColumnSet input_;
    const Query& query_;
    std::vector<std::pair<Expression, ColumnId>> keys_;
    std::vector<ColumnId> groups_;
};

void rewrite_window(PendingWindow& window, GroupedRewriter& rewriter) {
    for (Expression& value : window.function.args) rewriter.rewrite(value);
    for (Expression& value : window.partition) rewriter.rewrite(value);
    for (SortValue& key : window.function.order) rewriter.rewrite(key.value);
    if (window.function.filter) rewriter.rewrite(*window.function.filter);
}

struct WindowNode {
    Window window;
    std::vector<ColumnId> results;

    std::vector<ColumnId> sort_columns() const {
        std::vector<ColumnId> columns = window.partition;
        for (const SortKey& key : window.order) columns.push_back(key.column);
        return columns;
    }
};

void add_window_call(std::vector<WindowNode>& nodes, PendingWindow& pending, Projection& projection,
                     Projection& after_keys, const Query& query) {
    Window window;
    for (Expression& value : pending.partition)
        add_once(window.partition, projection.column_for(std::move(value)));
    for (SortValue& key : std::exchange(pending.function.order, {}))
        add_key_once(window.order, {projection.column_for(std::move(key.value)), key.direction});
    compute_arguments(pending.function, projection);
    for (const bool is_end : {false, true}) {
        std::optional<Expression>& moved = pending.moved_keys[is_end];
        if (!moved) continue;
        substitute(*moved, {{pending.key, reference_to(window.order[0].column, query)}});
        (is_end ? pending.frame.end : pending.frame.start).moved_key =
            after_keys.column_for(std::move(*moved));
    }

    auto node = std::ranges::find_if(nodes, [&](const WindowNode& other) {
        return other.window.partition == window.partition && other.window.order == window.order;
    });
    if (node == nodes.end()) node = nodes.insert(node, {std::move(window)});
    node->window.calls.push_back({pending.kind, std::move(pending.function.call), std::move(pending.frame)});
    node->results.push_back(pending.function.id);
}

}  // namespace

void add_aggregate(Plan& plan, QueryBlock& block, std::vector<Expression> keys,
                   std::span<Expression* const> above, Query& query, const Interrupt& interrupt) {
    GroupedRewriter rewriter(block, plan, query);
    Projection projection(plan, query, interrupt);
    for (PendingCall& pending : block.aggregates) compute_filter(pending, true, plan, projection, query);
    projection.apply();
    for (Expression& key : keys) {
        const ColumnId id = projection.column_for(key);
        rewriter.add_key(std::move(key), id);
    }
    for (PendingCall& pending : block.aggregates) compute_arguments(pending, projection);
    projection.apply();

    for (Expression* expression : above) rewriter.rewrite(*expression);
    for (PendingWindow& window : block.windows) rewrite_window(window, rewriter);
    Aggregate aggregate;
    for (PendingCall& pending : block.aggregates) {
        if (pending.call.fraction) rewriter.rewrite(*pending.call.fraction);
        aggregate.calls.push_back(std::move(pending.call));
    }
    aggregate.groups = rewriter.groups();
    put_above(plan, std::move(aggregate));
    plan.output = rewriter.groups();
    for (const PendingCall& pending : block.aggregates) plan.output.push_back(pending.id);
}

void add_windows(Plan& plan, QueryBlock& block, Query& query, const Interrupt& interrupt) {
    constexpr std::size_t kMostWindows = 100;  // each deepens the plan by two nodes
    Projection projection(plan, query, interrupt);
    for (PendingWindow& pending : block.windows)
        compute_filter(pending.function, false, plan, projection, query);
    projection.apply();
    Projection after_keys(plan, query, interrupt);
    std::vector<WindowNode> nodes;
    for (PendingWindow& pending : block.windows) {
        add_window_call(nodes, pending, projection, after_keys, query);
        if (nodes.size() > kMostWindows)
            fail(sqlstate::kStatementTooComplex, "a query can have at most {} different windows",
                 kMostWindows);
    }
    projection.apply();
    after_keys.apply();
    // A window comes just before those whose keys are a prefix of its own, and one sort serves them all.
    std::ranges::sort(nodes, std::greater(), &WindowNode::sort_columns);
    for (WindowNode& node : nodes) {
        put_above(plan, std::move(node.window));
        plan.output.insert(plan.output.end(), node.results.begin(), node.results.end());
    }
}

}  // namespace sortie::engine
