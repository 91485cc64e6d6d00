// Memory straight from the kernel. Pages cost nothing until they are touched.

#pragma once

#include <cstddef>
#include "memory/budget.hpp"

namespace sortie::engine {

inline constexpr std::size_t kHugePageBytes = 2 * kMiB;

/// For munmap. From kHugePageBytes on it starts where a huge page could. Null if the system refuses.
std::byte* map_memory(std::size_t bytes, int extra_flags = 0);

/// Throws 53200.
[[noreturn]] void fail_refused(std::size_t bytes);

/// The machine's.
std::size_t physical_memory();

}  // namespace sortie::engine
