// Where each kind of node keeps its expressions, for logical and physical plans alike.
#pragma once

#include <algorithm>
#include <functional>

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// Whether some cell is more than a literal. Those of a long INSERT seldom are, and are then not visited.
bool reads_anything(const Values& values);

/// `Node` may be const, and may extend a logical node.
template <class Node, class Visit>
void visit_expressions(Node& node, const Visit& visit) {
    [[maybe_unused]] const auto visit_each = [&](auto& all) { std::ranges::for_each(all, std::cref(visit)); };
    [[maybe_unused]] const auto visit_optional = [&](auto& expression) {
        if (expression) visit(*expression);
    };

    if constexpr (std::is_base_of_v<SourceScan, Node>) {
        visit_each(node.args);
    } else if constexpr (std::is_same_v<const Values, Node>) {
        if (reads_anything(node)) std::ranges::for_each(*node.rows, visit_each);
    } else if constexpr (std::is_same_v<Values, Node>) {
        if (!reads_anything(node)) return;
        auto rows = std::make_shared<std::vector<std::vector<Expression>>>(*node.rows);
        std::ranges::for_each(*rows, visit_each);
        node.rows = std::move(rows);
    } else if constexpr (std::is_base_of_v<Filter, Node>) {
        visit(node.condition);
    } else if constexpr (std::is_base_of_v<Project, Node>) {
        visit_each(node.expressions);
    } else if constexpr (std::is_base_of_v<Join, Node>) {
        visit_optional(node.condition);
        visit_optional(node.mark_test);
        for (auto& key : node.keys) {
            visit(key.left);
            visit(key.right);
        }
    } else if constexpr (std::is_base_of_v<Lateral, Node>) {
        visit(node.rows);
    } else if constexpr (std::is_base_of_v<Aggregate, Node>) {
        for (auto& call : node.calls) visit_optional(call.fraction);
    } else if constexpr (std::is_base_of_v<Window, Node>) {
        for (auto& call : node.calls) {
            visit_optional(call.call.fraction);
            visit_optional(call.frame.start.offset);
            visit_optional(call.frame.end.offset);
        }
    } else if constexpr (std::is_base_of_v<Limit, Node>) {
        visit_optional(node.count);
        visit_optional(node.offset);
    }
}

}  // namespace sortie::engine
