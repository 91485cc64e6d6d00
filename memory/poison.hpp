#pragma once

// Tells AddressSanitizer about memory that we recycle ourselves. Free in other builds.

#include <cstddef>

#include "memory/sanitizers.hpp"

#if SORTIE_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace sortie::engine {

#if SORTIE_ASAN
inline void poison(const void* start, std::size_t bytes) { __asan_poison_memory_region(start, bytes); }
inline void unpoison(const void* start, std::size_t bytes) { __asan_unpoison_memory_region(start, bytes); }
#else
inline void poison(const void*, std::size_t) {}
inline void unpoison(const void*, std::size_t) {}
#endif

}  // namespace sortie::engine
