#pragma once

#include "session/commands/statement_scope.hpp"
#include "storage/catalog/table.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// ANALYZE. `table` must be as the transaction has it now.
void update_statistics(Table table, WriteTransaction& transaction, StatementScope& scope);

/// Follows every change to a table's rows, and analyzes it if enough have changed.
void refresh_statistics(std::string_view name, WriteTransaction& transaction, StatementScope& scope);

}  // namespace sortie::engine
