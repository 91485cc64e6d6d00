#include "tests/durability/failing_allocator.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

#include "memory/sanitizers.hpp"

namespace sortie::testing {
namespace {

std::atomic<std::size_t> allocations_until_failure = 0;
thread_local int safe_depth = 0;
thread_local std::ptrdiff_t allocations_alive = 0;

[[maybe_unused]] void* allocate_or_null(std::size_t bytes) {
    std::size_t left = safe_depth > 0 ? 0 : allocations_until_failure.load();
    while (left > 0 && !allocations_until_failure.compare_exchange_weak(left, left - 1)) continue;
    if (left == 1) return nullptr;
    ++allocations_alive;
    return std::malloc(bytes);
}

}  // namespace

std::size_t fail_allocation(std::size_t nth) { return allocations_until_failure.exchange(nth); }
SafeAllocations::SafeAllocations() { ++safe_depth; }
SafeAllocations::~SafeAllocations() { --safe_depth; }
std::ptrdiff_t live_allocations() { return allocations_alive; }

}  // namespace sortie::testing

// The thread sanitizer allows no replacement.
#if !SORTIE_TSAN
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
    return sortie::testing::allocate_or_null(bytes);
}
void* operator new(std::size_t bytes) {
    if (void* memory = sortie::testing::allocate_or_null(bytes)) return memory;
    throw std::bad_alloc();
}
void operator delete(void* memory) noexcept {
    sortie::testing::allocations_alive -= memory != nullptr;
    std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
#endif
