#pragma once

// What this process may use: the machine's resources, or less if a cgroup says so.

#include <cstddef>

namespace sortie::engine {

std::size_t available_memory();
std::size_t available_cores();

}  // namespace sortie::engine
