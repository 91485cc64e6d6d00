#pragma once

#include "executor/runtime/crew.hpp"
#include "memory/context.hpp"
#include "planner/plan/settings.hpp"

namespace sortie::engine {

class SpillSpace;

/// What it takes to hold many rows: memory, a place to spill, and threads. Any worker may use it.
struct Workspace {
    Context& context;
    SpillSpace& spill;
    WorkerPool& workers;
    const Interrupt& interrupt;
    const QuerySettings& settings;

    Crew crew(std::size_t threads) const { return {workers, interrupt, threads}; }
    Crew whole_crew() const { return crew(settings.most_workers()); }
};

}  // namespace sortie::engine
