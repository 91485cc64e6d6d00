#pragma once

#include "planner/binder/statement.hpp"
#include "planner/physical/physical_plan.hpp"
#include "session/commands/statement_scope.hpp"

namespace sortie::engine {

/// Returns the number of rows. A file takes the place of an older one only once it is whole.
std::uint64_t copy_rows_out(const statement::CopyTo& statement, const PhysicalQuery& query,
                            StatementScope& scope);

}  // namespace sortie::engine
