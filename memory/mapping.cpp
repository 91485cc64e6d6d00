#include "memory/mapping.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <sortie/error.hpp>

namespace sortie::engine {

std::byte* map_memory(std::size_t bytes, int extra_flags) {
    // The kernel backs only aligned ranges with huge pages: map extra, then cut to the boundary.
    const std::size_t extra = bytes >= kHugePageBytes ? kHugePageBytes : 0;
    void* mapped = mmap(nullptr, bytes + extra, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | extra_flags, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    auto* start = static_cast<std::byte*>(mapped);
    if (extra == 0) return start;
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(start) % kHugePageBytes;
    if (lead > 0) munmap(start, lead);
    munmap(start + lead + bytes, extra - lead);
    return start + lead;
}

void fail_refused(std::size_t bytes) {
    throw Error("53200", fmt::format("out of memory: the system refused {} bytes", bytes));
}

std::size_t physical_memory() {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace sortie::engine
