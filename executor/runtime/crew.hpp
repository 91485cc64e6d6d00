#pragma once

#include <algorithm>
#include <atomic>

#include "executor/runtime/worker_pool.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// The threads that one piece of work may use, and the way to stop them.
struct Crew {
    /// Waking a thread costs about as much as handling this many rows.
    static constexpr std::size_t kRowsPerThread = std::size_t{32} * 1024;

    WorkerPool& pool;
    const Interrupt& interrupt;
    std::size_t threads = 1;

    Crew alone() const { return {pool, interrupt, 1}; }
    Crew for_rows(std::size_t rows) const {
        return {pool, interrupt, std::clamp<std::size_t>(rows / kRowsPerThread, 1, threads)};
    }

    /// Calls task(0) to task(count - 1), in no order, checking for an interrupt between them.
    template <class Task>
    void for_each(std::size_t count, const Task& task) const {
        if (count == 1) return task(std::size_t{0});
        std::atomic<std::size_t> next = 0;
        pool.run(std::min(threads, count), [&](std::size_t) {
            for (std::size_t i = next++; i < count; i = next++) {
                interrupt.check();
                task(i);
            }
        });
    }

    /// Calls task(begin, end) on slices that together cover 0 to `rows`.
    template <class Task>
    void for_slices(std::size_t rows, const Task& task) const {
        for_each((rows + kRowsPerThread - 1) / kRowsPerThread, [&](std::size_t slice) {
            task(slice * kRowsPerThread, std::min((slice + 1) * kRowsPerThread, rows));
        });
    }
};

}  // namespace sortie::engine
