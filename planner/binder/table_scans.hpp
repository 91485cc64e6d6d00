#pragma once

// The leaves of a plan: tables, and sources of rows.

#include <memory>
#include <vector>

#include "planner/binder/operand_binder.hpp"
#include "planner/binder/query_block.hpp"
#include "planner/binder/relation.hpp"
#include "planner/binder/typing.hpp"

namespace sortie::engine {

/// Throws 42P01, or 42809 for a view.
std::shared_ptr<const Table> find_table(const syntax::Name& name, const BindEnvironment& environment);

/// The alias, or `name` where there is none.
syntax::Alias alias_or(const syntax::Alias& alias, const std::string& name);

/// An id for each, whether it is visible or not.
std::vector<ColumnId> add_columns_of(const Table& table, Query& query);
Scope scope_of(const Table& table, const std::string& alias, std::span<const ColumnId> columns);

FromTable scan_table(std::shared_ptr<const Table> table, const syntax::Alias& alias,
                     const BindEnvironment& environment, Query& query, bool with_row_id = false);
FromTable scan_source(std::shared_ptr<const RowSource> source, Query& query);

/// One row, with its `last_value` and `is_called`.
FromTable scan_sequence(const syntax::Name& name, Typing& typing, Query& query);

}  // namespace sortie::engine
