#pragma once

// Loads a file on several threads, in the file's order. A failure travels with its chunk, which makes the one
// reported the first in the file.

#include "planner/binder/statement.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Returns the number of rows.
std::uint64_t copy_rows_in(const statement::CopyFrom& statement, WriteTransaction& transaction,
                           StatementScope& scope);

}  // namespace sortie::engine
