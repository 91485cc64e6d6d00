#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>

#include "executor/runtime/operator.hpp"
#include "executor/runtime/timeline.hpp"

namespace sortie::engine {

struct PhysicalPlan;

/// What EXPLAIN ANALYZE measures of one node, over all its runs and workers.
struct NodeMeasurements {
    std::size_t loops = 0;
    std::size_t rows = 0;
    std::size_t bytes = 0;
    /// Workers that run side by side each count a part of theirs.
    std::chrono::nanoseconds time{};
    /// The most workers that delivered its rows at once.
    std::size_t workers = 0;
    MemoryReport memory;
};

struct Measurements {
    /// A subquery's nodes may end on any worker.
    std::mutex mutex;
    std::map<const PhysicalPlan*, NodeMeasurements> nodes;
    /// Null unless it was asked for.
    std::unique_ptr<Timeline> timeline;
};

}  // namespace sortie::engine
