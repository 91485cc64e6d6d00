#include "executor/spill/spill_stream.hpp"

#include <deque>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::engine {

TEST_CASE("streams that take turns in a file come back whole, from few extents") {
    constexpr std::size_t kStreams = 3;
    constexpr std::size_t kRows = 200'001;
    constexpr std::size_t kBufferBytes = 1000;
    const testing::Scratch scratch;
    Budget budget(8 * kMiB);
    BlockCache cache(budget, 0);
    Context context(cache);
    SpillSpace space(system_files(), {.directory = scratch / ""});
    SpillArea area(space);
    const RowLayout layout(std::vector<Type>{TypeId::kBigint});

    std::deque<SpillWriter> writers;
    while (writers.size() < kStreams) writers.emplace_back(area, context, kBufferBytes);
    std::vector<std::byte> row(layout.fixed_bytes());
    for (std::size_t number = 0; number < kRows * kStreams; ++number) {
        std::memcpy(&row[layout.fields()[0].offset], &number, sizeof(number));
        writers[number % kStreams].add(row.data(), row.size());
    }

    for (std::size_t stream = 0; stream < kStreams; ++stream) {
        const SpilledRows written = writers[stream].finish();
        CHECK(written.extents.size() < written.bytes / kBufferBytes / 20);
        CHECK(written.spare_bytes <= written.bytes / 8);
        SpillReader reader(written, layout, area.queue(), context, kBufferBytes, 100);
        std::size_t expected = stream;
        for (auto rows = reader.window(); !rows.empty(); rows = reader.window()) {
            for (const RowPointer read : rows)
                expected += load<std::size_t>(read + layout.fields()[0].offset) == expected ? kStreams : 0;
            reader.consume(rows.size());
        }
        CHECK(expected == stream + kRows * kStreams);
    }
}

}  // namespace sortie::engine
