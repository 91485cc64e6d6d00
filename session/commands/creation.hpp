#pragma once

#include "planner/binder/statement.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Returns the number of rows, if the table was filled from a query. That must be optimized.
std::optional<std::uint64_t> create_table(const statement::CreateTable& statement,
                                          WriteTransaction& transaction, StatementScope& scope);
void create_index(const statement::CreateIndex& statement, WriteTransaction& transaction,
                  StatementScope& scope);
void create_view(const statement::CreateView& statement, WriteTransaction& transaction);

}  // namespace sortie::engine
