#include "executor/spill/spill_stream.hpp"

#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::engine {

TEST_CASE("rows of any size come back whole, however few are consumed at a time") {
    const std::size_t longest = GENERATE(0U, 30U, 900U, 5000U);
    const std::size_t window_rows = GENERATE(1U, 7U, 500U);
    constexpr std::size_t kBufferBytes = 1000;
    const testing::Scratch scratch;
    Budget budget(8 * kMiB);
    BlockCache cache(budget, 0);
    Context context(cache);
    SpillSpace space(system_files(), {.directory = scratch / ""});
    SpillArea area(space);
    const RowLayout layout(std::vector<Type>{TypeId::kText});
    std::mt19937 random(1);

    std::vector<std::string> texts(2000);
    SpillWriter writer(area, context, kBufferBytes);
    for (std::string& text : texts) {
        text.assign(random() % (longest + 1), static_cast<char>('a' + random() % 26));
        std::string row = std::string(layout.fixed_bytes(), '\0') + text;
        auto* bytes = reinterpret_cast<std::byte*>(row.data());
        store(bytes + layout.size_offset(), static_cast<std::uint32_t>(row.size()));
        writer.add(bytes, row.size());
    }
    const SpilledRows written = writer.finish();

    std::vector<std::byte> buffers(SpillReader::kBuffers * kBufferBytes);
    std::vector<RowPointer> window(window_rows);
    SpillReader reader(layout, area.queue(), buffers, window, context);
    for (int pass = 0; pass < 2; ++pass) {
        reader.start(written);
        std::vector<std::string> read;
        for (auto rows = reader.window(); !rows.empty(); rows = reader.window()) {
            REQUIRE(reader.is_last_window() == (read.size() + rows.size() == texts.size()));
            rows = rows.first(random() % (rows.size() + 1));
            for (const RowPointer row : rows) read.emplace_back(layout.fields()[0].bytes(row));
            reader.consume(rows.size());
        }
        CHECK((read == texts));
    }
}

}  // namespace sortie::engine
