#pragma once

#include "planner/binder/statement.hpp"
#include "planner/physical/physical_plan.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Returns the number of rows, if there is a query to fill it from.
std::optional<std::uint64_t> create_table(const statement::CreateTable& statement, const PhysicalQuery* query,
                                          WriteTransaction& transaction, StatementScope& scope);
void create_index(const statement::CreateIndex& statement, WriteTransaction& transaction,
                  StatementScope& scope);
void create_view(const statement::CreateView& statement, WriteTransaction& transaction);
void create_collation(const statement::CreateCollation& statement, WriteTransaction& transaction,
                      StatementScope& scope);

}  // namespace sortie::engine
