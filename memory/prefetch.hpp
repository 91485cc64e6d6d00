#pragma once

#include <cstddef>

namespace sortie::engine {

/// Data smaller than this is likely to be in cache already, and prefetching it only costs time.
inline constexpr std::size_t kCachedBytes = std::size_t{2} << 20;

/// Starts loading a cache line. It goes to the second level only, which can wait for several times
/// as many misses at once as the first.
inline void prefetch(const void* address) { __builtin_prefetch(address, 0, 2); }

/// The same for up to three lines that hold about `bytes` from `start`.
inline void prefetch(const std::byte* start, std::size_t bytes) {
    prefetch(start);
    if (bytes > 64) prefetch(start + 64);
    prefetch(start + (bytes < 128 ? bytes : 128) - 1);
}

}  // namespace sortie::engine
