#include "planner/binder/window_nodes.hpp"

#include "planner/binder/call_inputs.hpp"
#include "planner/binder/set_calls.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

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
    for (SortValue& key : pending.order)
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
    node->window.calls.push_back(
        {pending.kind, std::move(pending.function.call), std::move(pending.frame), pending.ignores_nulls});
    node->results.push_back(pending.function.id);
}

}  // namespace

void add_windows(Plan& plan, QueryBlock& block, Query& query, const Interrupt& interrupt) {
    constexpr std::size_t kMostWindows = 100;  // each deepens the plan by two nodes
    ColumnSet keys_read;
    for (const PendingWindow& pending :
         block.set_calls.empty() ? std::span<PendingWindow>() : block.windows) {
        for (const Expression& value : pending.partition) keys_read.merge(columns_read(value));
        for (const SortValue& key : pending.order) keys_read.merge(columns_read(key.value));
    }
    add_set_calls(plan, block, &keys_read, query, interrupt);
    Projection projection(plan, query, interrupt);
    for (PendingWindow& pending : block.windows) compute_filter(pending.function, plan, projection, query);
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
