#pragma once

// Questions about plans and expressions that do not depend on what kind of node is asked.

#include <functional>
#include <span>

#include "planner/plan/column_set.hpp"
#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// As position_of, for each of `ids`.
std::vector<std::size_t> positions_of(std::span<const ColumnId> columns, std::span<const ColumnId> ids);
std::vector<ColumnId> columns_of(const Ordering& keys);

/// The column of a scan that reads this field of its table or source, if it has one.
std::optional<ColumnId> column_of_field(std::span<const ColumnId> output, std::span<const std::size_t> fields,
                                        std::size_t field);

/// The node's own expressions, not its inputs'. Values that read and draw nothing are passed over.
void for_each_expression(Plan& plan, const std::function<void(Expression&)>& visit);
void for_each_expression(const Plan& plan, const std::function<void(const Expression&)>& visit);

/// The plans of the subqueries in those expressions.
void for_each_subquery(const Plan& plan, const std::function<void(const Plan&)>& visit);

/// Whether `test` holds for the node or any below it, not looking into subqueries' plans.
bool any_node(const Plan& plan, const std::function<bool(const Plan&)>& test);
template <class Node>
bool has_node(const Plan& plan) {
    return any_node(plan, [](const Plan& node) { return node.as<Node>() != nullptr; });
}
/// Whether its inputs' columns match its own by position.
inline bool is_union(const Plan& plan) { return plan.as<Append>() || plan.as<RecursiveUnion>(); }
/// For a node that outputs its input's columns: how many of its own follow them.
std::size_t count_added_columns(const Plan& plan);
/// Whether `test` holds for one of the node's own expressions.
bool any_own_expression(const Plan& plan, bool (*test)(const Expression&));
bool has_own_subquery(const Plan& plan);

/// Whether `test` holds for the expression or any part of it, not looking into subqueries' plans.
bool any_part(const Expression& expression, const std::function<bool(const Expression&)>& test);
bool has_subquery(const Expression& expression);
/// Whether evaluating it twice might give two answers. Looks into subqueries. Whatever would copy, merge,
/// move or repeat an expression or a plan asks this first. A shared query runs once, and so is never
/// volatile.
bool is_volatile(const Expression& expression);
bool is_volatile(const Plan& plan);
/// Whether it is volatile, and yet has no outer row for which to run again.
bool must_run_once(const Plan& plan);
/// Its nodes, not counting those of subqueries' plans.
std::size_t count_parts(const Expression& expression);

/// The columns that must be supplied to evaluate it, including those its subqueries read.
ColumnSet columns_read(const Expression& expression);
ColumnSet columns_read(std::span<const Expression> expressions);
/// The columns that the node itself reads, from its inputs or from outside.
ColumnSet columns_read(const Plan& plan);
/// The columns of enclosing queries that the plan reads.
ColumnSet outer_columns(const Plan& plan);

}  // namespace sortie::engine
