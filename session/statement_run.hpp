#pragma once

#include "session/statement_start.hpp"

namespace sortie::engine {

/// What running a statement needs of whoever keeps its plan.
struct PlanKeeper {
    StatementClass kind;
    StatementFiles& files;
    /// It is what `find` gives, and is compiled again if it is null.
    std::shared_ptr<const CompiledStatement>& plan;
    PlanFinder find;
    /// The parameters' values in the plan's types.
    std::function<std::vector<Value>(std::span<const Type> types)> parameters;
};

/// Runs the statement into the cursor. If a file's late value proves its sample wrong before a row has left,
/// that run is undone, and it starts again with wider types.
void run_statement(const PlanKeeper& keeper, Session& session, Cursor& cursor);

}  // namespace sortie::engine
