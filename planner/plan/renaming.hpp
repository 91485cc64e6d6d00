// Gives columns other ids, so that a part of a plan can stand in it twice.
#pragma once

#include <map>

#include "planner/plan/traversal.hpp"

namespace sortie::engine {

using Renaming = std::map<ColumnId, ColumnId>;

Renaming renaming_of(std::span<const ColumnId> from, std::span<const ColumnId> to);

// These look into subqueries' plans too.
void rename_columns(Expression& expression, const Renaming& renaming);
void rename_columns(Plan& plan, const Renaming& renaming);

/// Gives a new id to each column that the plan's nodes output. Returns what it did.
Renaming renew_columns(Plan& plan, Query& query);

}  // namespace sortie::engine
