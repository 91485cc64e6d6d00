#pragma once

#include "planner/parser/commands.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// "table", "index" or "view".
std::string_view name_of(statement::ObjectKind kind);

/// Those of the statement's objects that are in the transaction's store.
void drop_objects(const statement::Drop& statement, syntax::Schema schema, WriteTransaction& transaction,
                  StatementScope& scope);
void drop_named(statement::ObjectKind kind, std::span<const std::string> names, bool cascade,
                WriteTransaction& transaction, StatementScope& scope);

}  // namespace sortie::engine
