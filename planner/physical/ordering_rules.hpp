#pragma once

// What order a node delivers, and how much of a wanted order that satisfies.

#include "planner/physical/physical_plan.hpp"
#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

/// The output columns that have the same value in every row.
ColumnSet fixed_columns(const PhysicalPlan& plan);
/// The columns that the conjuncts fix by equality.
ColumnSet columns_fixed_by(std::span<const Expression> conjuncts, std::span<const ColumnId> columns);

/// Without keys that decide nothing: fixed columns, and columns that came earlier.
Ordering significant_keys(const Ordering& keys, ColumnSet fixed);
/// How many leading keys are the same.
std::size_t shared_prefix(const Ordering& a, const Ordering& b);
std::size_t leading_keys_among(const Ordering& order, std::span<const ColumnId> columns);

/// An order that brings rows with equal `columns` together, and begins like `preferred` for as long
/// as that is made of them.
Ordering grouping_order(std::span<const ColumnId> columns, const Ordering& preferred);

/// The order of the node's output, given that of its input. Not for scans of tables, or sorts.
Ordering delivered_order(const PhysicalPlan& plan);
/// The same order in terms of a Project's input, as far as it is made of plain columns.
Ordering order_below_project(const Plan& project, const Ordering& order);

}  // namespace sortie::engine
