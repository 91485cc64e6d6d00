#pragma once

#include "session/compiled_statement.hpp"
#include "session/cursor.hpp"

namespace sortie::engine {

/// Carries out a statement, and leaves its outcome in the cursor. One that only reads gets a `snapshot`;
/// for one that writes, the session's transaction has started writing.
void dispatch(const std::shared_ptr<const CompiledStatement>& compiled,
              std::shared_ptr<const Snapshot> snapshot, Session& session, Cursor& cursor);

}  // namespace sortie::engine
