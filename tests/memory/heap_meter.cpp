#include "tests/memory/heap_meter.hpp"

#include <malloc.h>

#include <cstdlib>
#include <new>

#include "memory/sanitizers.hpp"
#include "session/host/access.hpp"
#include "session/instance.hpp"

namespace sortie::testing {
namespace {

std::atomic<std::ptrdiff_t> heap_bytes = 0;
thread_local engine::Instance* watched = nullptr;
thread_local std::ptrdiff_t most_uncharged = 0;

std::ptrdiff_t uncharged_bytes(engine::Instance& instance) {
    const std::size_t mapped = instance.store.pool().bytes() + instance.blocks.mapped_bytes();
    return heap_bytes - static_cast<std::ptrdiff_t>(instance.budget.used() - mapped);
}

[[maybe_unused]] void* counted(void* memory) {
    heap_bytes += static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
    if (watched != nullptr) most_uncharged = std::max(most_uncharged, uncharged_bytes(*watched));
    return memory;
}

[[maybe_unused]] void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

std::ptrdiff_t most_uncharged_bytes(const Database& database, const std::function<void()>& work) {
    struct Watch {
        explicit Watch(engine::Instance& instance) { watched = &instance; }
        ~Watch() { watched = nullptr; }
    };
    const Watch watch(detail::Access::instance(database));
    const std::ptrdiff_t before = most_uncharged = uncharged_bytes(*watched);
    work();
    return most_uncharged - before;
}

}  // namespace sortie::testing

// The thread sanitizer allows no replacement.
#if !SORTIE_TSAN
using sortie::testing::counted;
using sortie::testing::or_throw;

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return counted(std::malloc(bytes)); }
void* operator new(std::size_t bytes) { return or_throw(counted(std::malloc(bytes))); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
    return or_throw(counted(memalign(static_cast<std::size_t>(alignment), bytes)));
}
void operator delete(void* memory) noexcept {
    sortie::testing::heap_bytes -= static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
    std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { operator delete(memory); }
#endif
