#pragma once

#include <unistd.h>
#include <random>
#include <utility>

namespace sortie::engine {

/// Ask once for a batch. A forked child starts afresh, or it would repeat its parent's numbers.
inline std::mt19937_64& random_engine() {
    thread_local std::mt19937_64 engine;
    thread_local pid_t seeded_in = 0;
    if (const pid_t process = getpid(); std::exchange(seeded_in, process) != process)
        engine.seed(std::random_device{}());
    return engine;
}

}  // namespace sortie::engine
