#pragma once

#include "planner/binder/statement.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// The rows of an EXPLAIN, whose target is optimized: a line each, or all of the JSON as one.
/// `transaction` is needed to ANALYZE a statement that writes, and `snapshot` otherwise.
std::vector<std::string> explain_statement(const statement::Explain& statement, double planning_milliseconds,
                                           const Snapshot* snapshot, WriteTransaction* transaction,
                                           StatementScope& scope);

}  // namespace sortie::engine
