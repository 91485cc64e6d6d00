#pragma once

#include "session/commands/statement_scope.hpp"

namespace sortie::engine {

/// SHOW STORAGE: the cells of a row for each part of the table, or of every table.
std::vector<std::string> describe_storage(const Snapshot& snapshot, const std::optional<std::string>& only,
                                          StatementScope& scope);

}  // namespace sortie::engine
