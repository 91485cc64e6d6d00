#pragma once

#include <chrono>

#include "session/commands/statement_scope.hpp"
#include "storage/pager/store.hpp"

namespace sortie::engine {

/// Packs every table and index, and shrinks the file. It takes several transactions, none of which
/// changes what the database holds. Pages that an open snapshot can see stay where they are.
void vacuum(Store& store, std::chrono::milliseconds patience, bool analyze, StatementScope& scope);

}  // namespace sortie::engine
