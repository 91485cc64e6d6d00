#pragma once

#include <atomic>

#include "executor/runtime/operator.hpp"
#include "executor/runtime/worker_pool.hpp"

namespace sortie::engine {

/// Reads each input to its end on a thread of its own, calling take(batch, lane), and destroys them.
template <class Take>
void drain_together(std::vector<OperatorPtr>& inputs, WorkerPool& workers, const Take& take) {
    std::atomic<bool> has_failed = false;
    workers.run(inputs.size(), [&](std::size_t lane) {
        try {
            for (Batch* batch = nullptr; !has_failed && (batch = inputs[lane]->next()) != nullptr;) {
                take(*batch, lane);
            }
        } catch (...) {
            has_failed = true;
            throw;
        }
    });
    inputs.clear();
}

}  // namespace sortie::engine
