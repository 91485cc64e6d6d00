#pragma once

#include <algorithm>
#include <cstddef>

namespace sortie::engine {

inline constexpr std::size_t kCacheLineBytes = 64;

/// Data smaller than this is likely to be in cache already, and prefetching it only costs time.
inline constexpr std::size_t kCachedBytes = std::size_t{2} << 20;

/// Starts loading a cache line. It goes to the second level only, which can wait for several times
/// as many misses at once as the first.
inline void prefetch(const void* address) {
    __builtin_prefetch(address, 0, 2);
    asm volatile(
        "");  // or g++ finds that a function which only prefetches has no effect, and drops its calls
}

/// The same for up to three lines that hold about `bytes` from `start`.
inline void prefetch(const std::byte* start, std::size_t bytes) {
    prefetch(start);
    if (bytes > kCacheLineBytes) prefetch(start + kCacheLineBytes);
    prefetch(start + std::min(bytes, 2 * kCacheLineBytes) - 1);
}

/// Brings a range into cache by reading it in order. Processors fetch such a stream at the full speed of
/// memory, while many prefetches at once are partly dropped.
inline void read_into_cache(const std::byte* start, std::size_t bytes) {
    const volatile std::byte* lines = start;
    for (std::size_t at = 0; at < bytes; at += kCacheLineBytes) [[maybe_unused]]
        const std::byte first = lines[at];
}

}  // namespace sortie::engine
