#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "planner/plan/plan.hpp"
#include "planner/plan/settings.hpp"
#include "types/batch.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

class Snapshot;
class SpillSpace;
class WorkerPool;
struct Runtime;

/// What a session lends to one run of a query. All of it outlives the Execution.
struct Resources {
    /// The parent of the query's memory.
    Context& memory;
    const Snapshot& snapshot;
    SpillSpace& spill;
    WorkerPool& workers;
    const Interrupt& interrupt;
    const QuerySettings& settings;
    std::span<const Value> parameters;
    CallEnvironment environment;
    /// Called between batches, on the thread that calls next(), with the part of the work done
    /// so far from 0 to 1. May be null, and may throw.
    const std::function<void(double)>* progress = nullptr;
    /// Whether to count and time each node, for EXPLAIN ANALYZE.
    bool instrument = false;
};

enum class ExplainFormat : std::uint8_t { kText, kJson };

/// One run of an optimized query. Used by one thread at a time, not always the same one.
class Execution {
public:
    /// Waits for the query's minimum memory.
    Execution(const Query& query, const Resources& resources);
    ~Execution();

    /// The next rows, never none, valid until the next call; null at the end.
    /// After an exception the Execution may only be destroyed.
    Batch* next();

    /// The plan, with what has been measured so far if the run is instrumented.
    std::string explain(ExplainFormat format);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
