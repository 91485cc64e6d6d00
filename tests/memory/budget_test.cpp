#include "memory/budget.hpp"

#include "memory/admission.hpp"
#include "memory/allowance.hpp"
#include "memory/block_cache.hpp"
#include "sortie/error.hpp"
#include "tests/support/catch.hpp"

namespace sortie::engine {

TEST_CASE("a charge past the limit fails and charges nothing") {
    Budget budget(8 * kMiB);
    Reservation held(budget);
    held.grow(6 * kMiB);
    CHECK_THROWS_AS(held.grow(3 * kMiB), Error);
    CHECK(budget.used() == 6 * kMiB);
    CHECK_THROWS_AS(budget.set_limit(4 * kMiB), Error);
    CHECK(budget.limit() == 8 * kMiB);
}

TEST_CASE("the block cache hands a freed block out again, and gives way under pressure") {
    Budget budget(8 * kMiB);
    BlockCache cache(budget, 4 * kMiB);
    const Block block = cache.acquire(3 * kMiB);
    cache.release(block);
    CHECK(budget.used() == 3 * kMiB);
    const Block again = cache.acquire(3 * kMiB - 1000);
    CHECK(again.data == block.data);
    cache.release(again);

    const Block large = cache.acquire(7 * kMiB);
    CHECK(cache.cached_bytes() == 0);
    cache.release(large);
    CHECK(budget.used() == 0);
}

TEST_CASE("allowances share the workspace, and each keeps its minimum") {
    Budget budget(64 * kMiB);
    Allowance second(budget, 64 * kMiB);
    {
        Allowance first(budget, 64 * kMiB);
        CHECK(first.grow_to(64 * kMiB) == budget.workspace() + Allowance::kMinimum);
        CHECK(second.covers(Allowance::kMinimum));
        CHECK_FALSE(second.covers(kMiB));
    }
    CHECK(second.covers(kMiB));
}

TEST_CASE("a query waits for its minimum, and can be interrupted while it does") {
    Budget budget(8 * kMiB);
    const Admission running(budget, 3 * kMiB, 0, [] {});
    CHECK_THROWS_AS(Admission(budget, 3 * kMiB, 0, [] { throw std::domain_error("cancelled"); }),
                    std::domain_error);
}

}  // namespace sortie::engine
