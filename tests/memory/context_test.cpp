#include <cstring>
#include <deque>
#include <random>

#include "memory/array.hpp"
#include "memory/free_list_context.hpp"
#include "memory/generation_context.hpp"
#include "tests/support/catch.hpp"

namespace sortie::engine {
namespace {

struct Memory {
    Budget budget{64 * kMiB};
    BlockCache cache{budget, 0};
    Context root{cache};
};

}  // namespace

TEST_CASE_METHOD(Memory, "a generation context packs chunks back to back in doubling blocks") {
    GenerationContext context(&root, {kKiB, 2 * kKiB, 8 * kKiB});
    CHECK(root.bytes() == 0);
    std::byte* first = context.allocate_bytes(33);
    CHECK(context.allocate_bytes(5) == first + 33);
    while (context.blocks_allocated() < 5) context.allocate_bytes(100);
    CHECK(context.bytes() == (1 + 2 + 4 + 8 + 8) * kKiB);
    CHECK(root.bytes() == context.bytes());
    CHECK(budget.used() == context.bytes());
}

TEST_CASE_METHOD(Memory, "the keeper survives a reset, and nothing survives the context") {
    {
        GenerationContext context(&root, {kKiB, 2 * kKiB, 8 * kKiB});
        std::byte* first = context.allocate_bytes(10);
        for (int i = 0; i < 500; ++i) context.allocate_bytes(100);
        context.reset();
        CHECK(context.bytes() == kKiB);
        CHECK(context.allocate_bytes(10) == first);
    }
    CHECK(budget.used() == 0);
    CHECK(root.peak_bytes() > 50'000);
}

TEST_CASE_METHOD(Memory, "a queue stops taking blocks once it has a spare") {
    GenerationContext context(&root, {8 * kKiB, 8 * kKiB, 8 * kKiB});
    std::deque<void*> queue;
    for (int i = 0; i < 100'000; ++i) {
        queue.push_back(context.allocate(48));
        if (queue.size() <= 1000) continue;
        context.deallocate(queue.front(), 48);
        queue.pop_front();
    }
    CHECK(context.blocks_allocated() <= 1000 * 48 / (8 * kKiB) + 3);
}

TEST_CASE_METHOD(Memory, "an oversized chunk has a block to itself") {
    GenerationContext context(&root, {kKiB, 2 * kKiB, 8 * kKiB});
    std::byte* small = context.allocate_bytes(10);
    void* large = context.allocate(kMiB);
    CHECK(context.allocate_bytes(10) == small + 10);
    context.deallocate(large, kMiB);
    CHECK(context.bytes() == kKiB);
}

TEST_CASE_METHOD(Memory, "a free list reuses a chunk of the same class") {
    FreeListContext context(&root);
    void* chunk = context.allocate(70);
    CHECK(context.allocate(70) != chunk);
    context.deallocate(chunk, 70);
    CHECK(context.allocate(128) == chunk);
}

TEMPLATE_TEST_CASE("chunks never overlap, in any order of frees", "", GenerationContext, FreeListContext) {
    Memory memory;
    std::mt19937 random(1);
    {
        TestType context(&memory.root, {kKiB, 2 * kKiB, 64 * kKiB});
        std::vector<std::span<char>> live;
        for (int step = 0; step < 20'000; ++step) {
            const std::size_t size = 1 + random() % (step % 100 == 0 ? 40'000 : 300);
            live.emplace_back(static_cast<char*>(context.allocate(size)), size);
            std::memset(live.back().data(), static_cast<char>(size), size);
            if (random() % 8 == 0) continue;
            std::swap(live[random() % live.size()], live.back());
            const std::span<char> chunk = live.back();
            REQUIRE(std::string_view(chunk.data(), chunk.size())
                        .find_first_not_of(static_cast<char>(chunk.size())) == std::string_view::npos);
            context.deallocate(chunk.data(), chunk.size());
            live.pop_back();
        }
    }
    CHECK(memory.budget.used() == 0);
}

TEST_CASE_METHOD(Memory, "an array keeps its values as it grows and shrinks") {
    Array<int> numbers(root);
    for (int i = 0; i < 100'000; ++i) numbers.push_back(i);
    numbers.resize(20'000);
    numbers.shrink_to_fit();
    CHECK(numbers.back() == 19'999);
    CHECK(root.bytes() == BlockCache::round_up(20'000 * sizeof(int)));
    numbers.release();
    CHECK(budget.used() == 0);
}

#if SORTIE_ASAN
TEMPLATE_TEST_CASE("freed memory is poisoned", "", GenerationContext, FreeListContext) {
    Memory memory;
    TestType context(&memory.root);
    auto* freed = static_cast<char*>(context.allocate(64));
    auto* kept = static_cast<char*>(context.allocate(64));
    context.deallocate(freed, 64);
    CHECK(__asan_address_is_poisoned(freed + 32));
    CHECK_FALSE(__asan_address_is_poisoned(kept));
    context.reset();
    CHECK(__asan_address_is_poisoned(kept));
}
#endif

}  // namespace sortie::engine
