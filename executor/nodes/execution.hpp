#pragma once

#include <memory>

#include "executor/nodes/explain_format.hpp"
#include "executor/runtime/resources.hpp"
#include "planner/plan/plan.hpp"
#include "types/batch.hpp"

namespace sortie::engine {

/// One run of an optimized query. Used by one thread at a time, not always the same one.
class Execution {
public:
    /// Waits for the query's minimum memory.
    Execution(const Query& query, const Resources& resources);
    ~Execution();

    /// The next rows, never none, valid until the next call; null at the end.
    /// After an exception the Execution may only be destroyed.
    Batch* next();

    /// The plan, with what has been measured if the run is instrumented. Ends the run.
    ExplainNode explain(ExplainDetail detail);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
