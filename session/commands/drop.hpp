#pragma once

#include "planner/parser/commands.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// "table", "index" or "view".
std::string_view name_of(statement::ObjectKind kind);

void drop_objects(const statement::Drop& statement, WriteTransaction& transaction, StatementScope& scope);

}  // namespace sortie::engine
