#pragma once

#include "planner/binder/statement.hpp"
#include "planner/physical/physical_plan.hpp"
#include "session/commands/statement_scope.hpp"
#include "session/commands/stores.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

[[noreturn]] void fail_name_taken(std::string_view name);

void create_view(const statement::CreateView& statement, const Stores& stores);
void create_collation(const statement::CreateCollation& statement, WriteTransaction& transaction,
                      StatementScope& scope);

}  // namespace sortie::engine
