// Memory straight from the kernel. Pages cost nothing until they are touched.

#pragma once

#include <cstddef>
#include "memory/budget.hpp"

namespace sortie::engine {

inline constexpr std::size_t kHugePageBytes = 2 * kMiB;

/// 4 kB on most kernels, but 16 or 64 kB on many for ARM. A power of two.
std::size_t system_page_bytes();

/// For munmap. From kHugePageBytes on it starts where a huge page could. Null if the system refuses.
std::byte* map_memory(std::size_t bytes, int extra_flags = 0);

/// Gives the system the pages that lie wholly in this range of a mapping. They then read as zeros.
void discard_pages(std::byte* begin, std::byte* end) noexcept;

/// Throws 53200.
[[noreturn]] void fail_refused(std::size_t bytes);

/// The machine's memory, or what a limit on the process's address space or data leaves of it.
std::size_t mappable_memory();

}  // namespace sortie::engine
