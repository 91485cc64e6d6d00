// The contexts beside malloc and std::pmr, for three orders of freeing. Prints a Markdown table.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <span>

#include "memory/free_list_context.hpp"

using namespace sortie::engine;

namespace {

constexpr std::size_t kLiveChunks = 100'000;
constexpr int kFreeingRounds = 30;

/// Each step frees one chunk and allocates another, or for last-in first-out frees all and starts again.
enum class FreeOrder : std::uint8_t { kFirstInFirstOut, kLastInFirstOut, kRandom };

/// The nanoseconds for one allocation, first write and free, in the best round.
double time_frees(std::pmr::memory_resource& memory, FreeOrder order) {
    std::mt19937 random(1);
    std::vector<std::span<char>> chunks(kLiveChunks);
    std::vector<std::pair<std::size_t, std::size_t>> slots_and_sizes(kLiveChunks);
    const auto allocate = [&](std::size_t slot, std::size_t size) {
        chunks[slot] = {static_cast<char*>(memory.allocate(size, 1)), size};
        chunks[slot][0] = 1;
    };
    const auto release = [&](std::size_t slot) {
        memory.deallocate(chunks[slot].data(), chunks[slot].size(), 1);
    };
    for (std::size_t i = 0; i < kLiveChunks; ++i) allocate(i, 100);

    std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
    for (int round = 0; round < kFreeingRounds; ++round) {
        for (std::size_t i = 0; i < kLiveChunks; ++i) {
            slots_and_sizes[i] = {order == FreeOrder::kRandom ? random() % kLiveChunks : i,
                                  24 + random() % 200};
        }
        const auto start = std::chrono::steady_clock::now();
        for (std::size_t i = kLiveChunks; order == FreeOrder::kLastInFirstOut && i-- > 0;) release(i);
        for (const auto& [slot, size] : slots_and_sizes) {
            if (order != FreeOrder::kLastInFirstOut) release(slot);
            allocate(slot, size);
        }
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    for (std::size_t i = 0; i < kLiveChunks; ++i) release(i);
    return best.count() / kLiveChunks;
}

class Malloc final : public std::pmr::memory_resource {
    void* do_allocate(std::size_t bytes, std::size_t) override { return std::malloc(bytes); }
    void do_deallocate(void* chunk, std::size_t, std::size_t) override { std::free(chunk); }
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

template <class Resource>
void print_free_orders(std::string_view name, std::size_t cache_bytes = 0) {
    fmt::print("| {} |", name);
    for (const FreeOrder order :
         {FreeOrder::kFirstInFirstOut, FreeOrder::kLastInFirstOut, FreeOrder::kRandom}) {
        if constexpr (std::is_base_of_v<Context, Resource>) {
            Budget budget(1024 * kMiB);
            BlockCache cache(budget, cache_bytes);
            Context root(cache);
            Resource memory(&root);
            const double nanoseconds = time_frees(memory, order);
            fmt::print(" {:.1f} ({} MB) |", nanoseconds, memory.peak_bytes() / kMiB);
        } else {
            Resource memory;
            fmt::print(" {:.1f} |", time_frees(memory, order));
        }
    }
    fmt::print("\n");
}

}  // namespace

int main() try {
    fmt::print(
        "| ns for a chunk (peak) | first in, first out | last in, first out | random |\n| --- | ---: | ---: "
        "| ---: |\n");
    print_free_orders<GenerationContext>("generation context", 64 * kMiB);
    print_free_orders<GenerationContext>("generation context, no block cache");
    print_free_orders<FreeListContext>("free-list context", 64 * kMiB);
    print_free_orders<Malloc>("malloc");
    print_free_orders<std::pmr::unsynchronized_pool_resource>("std::pmr pool");
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
