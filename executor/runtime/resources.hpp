#pragma once

#include <functional>
#include <span>

#include "planner/plan/settings.hpp"
#include "types/function.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// What a run measures for EXPLAIN ANALYZE.
enum class Instruments : std::uint8_t { kNone, kNodes, kNodesAndTimeline };

class Snapshot;
class SpillSpace;
class WorkerPool;

/// What a session lends to one run of a query. All of it outlives the Execution.
struct Resources {
    /// The parent of the query's memory.
    Context& memory;
    const Snapshot& snapshot;
    /// For the temporary tables.
    const Snapshot& temporary;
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
    Instruments instruments = Instruments::kNone;
    /// The session's other runs, which cannot end while this one waits for memory.
    std::size_t open_results = 0;
};

}  // namespace sortie::engine
