#pragma once

// Computes a column that can fail only for the rows that need it.
//
// A view such as `SELECT question, reply::int AS amount` is a Project, and so would cast every reply, also
// those that a join, a condition or a CASE above it passes over. This lifts such an expression to where its
// value is used, as PostgreSQL does by merging a plain subquery into its parent. Like PostgreSQL it leaves
// alone those of a subquery that groups, sorts or limits its rows.

#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

/// Afterwards the plan outputs `columns`, which are among those that it did, and perhaps others.
void delay_fallible_columns(Plan& plan, std::span<const ColumnId> columns, const Query& query);

}  // namespace sortie::engine
