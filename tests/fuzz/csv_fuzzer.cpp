// The first byte picks a dialect and the rest is a file. Its records must not depend on where the
// chunks are cut, and reading it as a table must give as many rows with types as without, or fail cleanly.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <sortie/sortie.hpp>

#include "formats/csv/csv_parser.hpp"
#include "memory/block_cache.hpp"

namespace {

using namespace sortie::engine;

/// Ends with the SQLSTATE, if it fails.
std::vector<std::string> split_into_fields(std::string_view text, CsvDialect dialect,
                                           std::size_t chunk_bytes) {
    Budget budget(64 * kMiB);
    BlockCache cache(budget, 0);
    Context context(cache);
    const ByteSource source = [&](std::span<char> buffer) {
        const std::size_t count = text.copy(buffer.data(), buffer.size());
        text.remove_prefix(count);
        return count;
    };
    Chunker chunker(source, dialect.cutter(), context, chunk_bytes);
    CsvParser parser(dialect, context);
    Chunk chunk(context);
    std::vector<std::string> seen;
    try {
        while (chunker.next(chunk)) {
            parser.start(chunk);
            for (std::span<const CsvField> fields; !(fields = parser.next()).empty();
                 seen.emplace_back("end")) {
                for (const CsvField& field : fields)
                    seen.push_back((field.quoted ? "q" : "p") + std::string(field.text));
            }
        }
    } catch (const sortie::Error& error) {
        seen.push_back(error.sqlstate());
    }
    return seen;
}

std::optional<std::uint64_t> count_csv_rows(int file, std::string_view options) {
    static sortie::Connection connection = sortie::Database(sortie::Options{.threads = 1}).connect();
    try {
        return connection.execute(
            fmt::format("SELECT * FROM read_csv('/proc/self/fd/{}', {})", file, options));
    } catch (const sortie::Error& error) {
        if (!error.sqlstate().starts_with("22") && !error.sqlstate().starts_with("54")) std::abort();
        return {};
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0) return 0;
    const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
    const CsvDialect dialect{.delimiter = ",; \t"[data[0] & 3],
                             .escape = (data[0] & 4) != 0 ? '\\' : '"',
                             .text_format = (data[0] & 24) == 8,
                             .quotes_whole_fields = (data[0] & 16) != 0};
    constexpr std::size_t kTinyChunk = 72;  // 64 bytes of a chunk are slack
    if (split_into_fields(text, dialect, kTinyChunk) != split_into_fields(text, dialect, 16 * kKiB))
        std::abort();

    static const int file = memfd_create("fuzzed.csv", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, text.data(), text.size(), 0) != std::ssize(text))
        std::abort();
    const std::string options =
        (data[0] & 32) != 0 ? "encoding => 'LATIN1', null_padding => true" : "null => '?'";
    const std::optional<std::uint64_t> typed = count_csv_rows(file, options);
    if (typed && typed != count_csv_rows(file, options + ", all_text => true")) std::abort();
    return 0;
}
