#pragma once

#include <memory>

#include "executor/runtime/resources.hpp"
#include "executor/runtime/runtime.hpp"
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

    /// Ends the run, and gives what is left of it: for EXPLAIN, the shares and the measurements.
    Runtime& end();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
