#pragma once

#include <unistd.h>
#include <random>
#include <utility>

namespace sortie::engine {

inline std::mt19937_64& random_engine() {
    thread_local std::mt19937_64 engine;
    thread_local pid_t seeded_in = 0;
    if (const pid_t process = getpid(); std::exchange(seeded_in, process) != process)
        engine.seed(std::random_device{}());
    return engine;
}

}  // namespace sortie::engine
