#include "executor/sort/run_merger.hpp"

#include <fmt/format.h>

#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::engine {

TEST_CASE("a merge's rounds stay large when one run is far longer than the others") {
    constexpr std::size_t kRuns = 60;
    constexpr std::size_t kShortRun = 4000;
    const std::size_t long_run = GENERATE(1U, 4000U, 240000U);
    const testing::Scratch scratch;
    Budget budget(16 * kMiB);
    BlockCache cache(budget, 0);
    Context context(cache);
    SpillSpace space(system_files(), {.directory = scratch / ""});
    SpillArea area(space);
    const RowLayout layout(std::vector<Type>{TypeId::kBigint});
    const std::size_t key_offset = layout.fields()[0].offset;
    std::mt19937 random(1);

    std::vector<Run> runs;
    std::vector<std::int64_t> expected;
    while (runs.size() < kRuns) {
        std::vector<std::int64_t> keys(runs.size() == kRuns / 2 ? long_run : kShortRun);
        for (std::int64_t& key : keys) expected.push_back(key = static_cast<std::int64_t>(random()));
        std::ranges::sort(keys);
        SpillWriter writer(area, context, 4 * kKiB);
        std::vector<std::byte> row(layout.fixed_bytes());
        for (const std::int64_t key : keys) {
            store(row.data() + key_offset, key);
            writer.add(row.data(), row.size());
        }
        runs.push_back({writer.finish()});
    }
    std::ranges::sort(expected);

    WorkerPool pool;
    const Interrupt interrupt;
    const RowOrder order(layout, std::array{KeyColumn{0, {}}});
    RunMerger merger(runs, layout, order, space, context, 4 * kMiB, {pool, interrupt, 1});
    std::vector<std::int64_t> merged;
    std::size_t rounds = 0;
    for (auto rows = merger.next_round(); !rows.empty(); rows = merger.next_round(), ++rounds) {
        for (const RowPointer row : rows) merged.push_back(load<std::int64_t>(row + key_offset));
    }
    CHECK((merged == expected));
    // Windows of one size give about 550 rows a round here.
    CHECK(merged.size() / rounds > 5000);
}

TEST_CASE("one wide row takes room from its own run, not from all") {
    sortie::Connection connection =
        sortie::Database(sortie::Options{.memory_limit = 8 * kMiB, .threads = 1}).connect();
    connection.execute("SET work_mem = '1MB'");
    const int wide = GENERATE(1, 70000, 150000);
    const testing::Explained plan(
        connection, fmt::format("SELECT CASE i WHEN {} THEN repeat('x', 400000) ELSE md5(i::text) END "
                                "FROM generate_series(1, 150000) i ORDER BY i * 4827 % 100003",
                                wide));
    CHECK(plan.figure("Sort", "Runs") >= 10);
    CHECK(plan.figure("Sort", "Merge Passes") == 1);
}

}  // namespace sortie::engine
