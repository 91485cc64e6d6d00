#pragma once

#include <string_view>

#include "planner/binder/statement.hpp"
#include "session/commands/statement_scope.hpp"
#include "session/commands/stores.hpp"

namespace sortie::engine {

/// "table", "index", "view", "sequence" or "collation".
std::string_view name_of(statement::ObjectKind kind);

/// Each of its names has the schema of its store.
void drop_objects(const statement::Drop& drop, const Stores& stores, const Handlers& handlers);

/// ON COMMIT DROP and ON COMMIT DELETE ROWS.
void clear_before_commit(WriteTransaction& temporary);
/// DISCARD TEMP.
void drop_everything(WriteTransaction& temporary);

}  // namespace sortie::engine
