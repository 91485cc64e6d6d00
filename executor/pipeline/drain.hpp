#pragma once

#include "executor/pipeline/stage.hpp"
#include "executor/runtime/worker_pool.hpp"

namespace sortie::engine {

/// The end of a pipeline. It has a part for each worker, so they need no locks.
class Sink {
public:
    virtual ~Sink() = default;

    /// Comes first, once, even if there are no rows.
    virtual void prepare(std::size_t workers) = 0;
    /// Different workers call it at the same time. Morsels' numbers rise in the order of the rows.
    virtual void add(Batch& batch, std::size_t worker, std::size_t morsel) = 0;
};

/// Runs a pipeline to its end, and destroys it. If several morsels fail, the error is that of the first, as
/// it would be with one worker.
void drain(StagePtr input, Sink& sink, Environment& environment, WorkerPool& pool);

}  // namespace sortie::engine
