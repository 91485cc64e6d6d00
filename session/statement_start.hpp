#pragma once

#include <functional>

#include "session/compiled_statement.hpp"
#include "session/cursor.hpp"

namespace sortie::engine {

/// Gives the statement's plan as it must be for that snapshot.
using PlanFinder = std::function<const std::shared_ptr<const CompiledStatement>&(const Snapshot& seen)>;

/// Takes the lock and the snapshots that a statement needs, and returns the plan that suits them.
std::shared_ptr<const CompiledStatement> start_statement(StatementClass kind, const PlanFinder& plan_for,
                                                         Session& session, StatementScope& scope);

}  // namespace sortie::engine
