#pragma once

#include "session/compiled_statement.hpp"
#include "session/cursor.hpp"

namespace sortie::engine {

/// Carries out a statement, and leaves its outcome in the cursor. If it writes to the database, the session's
/// transaction has started writing. If it reads, the cursor's scope has its snapshots.
void dispatch(const std::shared_ptr<const CompiledStatement>& compiled, Session& session, Cursor& cursor);

}  // namespace sortie::engine
