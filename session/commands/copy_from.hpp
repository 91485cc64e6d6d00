#pragma once

// Loads a file on several threads, in the file's order.
//
// Each thread reads the next chunk, turns it into packed rows, and waits for its turn to add them to
// the table. Turns go in the order of the chunks, so one thread writes while the others parse. A failure
// waits its turn too, which makes the one reported the first in the file.

#include "planner/binder/statement.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Returns the number of rows.
std::uint64_t copy_rows_in(const statement::CopyFrom& statement, WriteTransaction& transaction,
                           StatementScope& scope);

}  // namespace sortie::engine
