#pragma once

#include "planner/binder/statement.hpp"
#include "planner/physical/physical_plan.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// The rows of an EXPLAIN: a line each, or all of the JSON as one.
/// `writer_of` is called only to ANALYZE a statement that writes.
std::vector<std::string> explain_statement(const statement::Explain& statement, const PhysicalQuery& query,
                                           double planning_milliseconds,
                                           const std::function<WriteTransaction&(const Table&)>& writer_of,
                                           StatementScope& scope);

}  // namespace sortie::engine
