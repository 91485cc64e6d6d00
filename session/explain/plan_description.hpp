#pragma once

#include "executor/runtime/runtime.hpp"
#include "session/explain/explain_node.hpp"

namespace sortie::engine {

/// The plan with its estimates, and beside them the runtime's measurements if it has taken any.
/// As in PostgreSQL, a Filter or Project is not a node of its own but part of the one below it.
ExplainNode describe_query(Runtime& runtime, ExplainDetail detail);

}  // namespace sortie::engine
