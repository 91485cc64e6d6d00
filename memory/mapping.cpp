#include "memory/mapping.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <sortie/error.hpp>

namespace sortie::engine {

std::size_t system_page_bytes() {
    static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return bytes;
}

std::byte* map_memory(std::size_t bytes, int extra_flags) {
    bytes += -bytes % system_page_bytes();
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

void discard_pages(std::byte* begin, std::byte* end) noexcept {
    // The kernel would round the length up, and zero what lies beyond.
    begin += -reinterpret_cast<std::uintptr_t>(begin) % system_page_bytes();
    end -= reinterpret_cast<std::uintptr_t>(end) % system_page_bytes();
    if (begin < end) madvise(begin, static_cast<std::size_t>(end - begin), MADV_DONTNEED);
}

void fail_refused(std::size_t bytes) {
    throw Error("53200", fmt::format("out of memory: the system refused {} bytes", bytes));
}

std::size_t mappable_memory() {
    std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * system_page_bytes();
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min<rlim_t>(bytes, limit.rlim_cur);
    }
    return bytes;
}

}  // namespace sortie::engine
