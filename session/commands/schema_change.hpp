#pragma once

#include "planner/binder/statement.hpp"
#include "planner/physical/physical_plan.hpp"
#include "session/commands/statement_scope.hpp"
#include "session/commands/stores.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Makes the catalog hold what the binder has designed, and has the rows and indexes follow. `query` is null
/// if it has none. Returns the number of rows of a CREATE TABLE AS.
std::optional<std::uint64_t> change_schema(const statement::SchemaChange& change, const PhysicalQuery* query,
                                           const Stores& stores, StatementScope& scope);

}  // namespace sortie::engine
