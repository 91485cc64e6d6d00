// ORDER BY against a reference that shares no code with the engine: each value is made together with
// a plain C++ key that says where it belongs.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/rows.hpp"

namespace {

using Random = std::mt19937_64;
__extension__ using Wide = __int128;

struct Sample {
    std::string literal;
    std::pair<Wide, std::string> key;
};

/// Sometimes from a few values, so that later keys matter, and sometimes from the whole range.
std::int64_t any_integer(Random& random, int bits, int spread) {
    const std::int64_t largest = std::numeric_limits<std::int64_t>::max() >> (64 - bits);
    if (spread > 1 && random() % 50 == 0) return random() % 2 == 0 ? largest : -largest - 1;
    return static_cast<std::int64_t>(random()) >> (64 - std::min(bits, 2 << spread));
}

Sample any_float(Random& random, int spread) {
    constexpr Wide kHuge = Wide{1} << 100;
    const std::array<Sample, 5> special{{{"NaN", {kHuge + 1, ""}},
                                         {"Infinity", {kHuge, ""}},
                                         {"-Infinity", {-kHuge, ""}},
                                         {"-0", {}},
                                         {"0", {}}}};
    if (random() % 8 == 0) return special[random() % special.size()];
    const std::int64_t mantissa = any_integer(random, 20, spread);
    const int exponent = static_cast<int>(random() % 3) * 20;
    return {fmt::format("{}", std::ldexp(mantissa, exponent - 20)),
            {Wide{mantissa} * (Wide{1} << exponent), ""}};
}

Sample any_numeric(Random& random, int spread) {
    const std::int64_t digits = any_integer(random, 60, spread);
    const int scale = static_cast<int>(random() % 4) * 6;
    Wide key = digits;
    for (int i = scale; i < 18; ++i) key *= 10;
    return {fmt::format("{}e-{}", digits, scale), {key, ""}};
}

Sample any_bytes(Random& random, int spread, bool is_text) {
    std::string bytes(spread % 2 == 0 ? 0 : 40 + random() % 3 * 7, 'p');
    const std::array<std::string, 4> letters{is_text ? " " : std::string(1, '\0'), "a", "B", "\xc3\xa9"};
    for (auto length = random() % (2U + 4U * static_cast<unsigned>(spread)); length > 0; --length) {
        bytes += letters[random() % letters.size()];
    }
    if (random() % 4000 == 0) bytes.append(70000, 'z');
    std::string hex = "\\x";
    for (const char byte : is_text ? "" : bytes)
        hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return {is_text ? bytes : hex, {0, bytes}};
}

Sample any_moment(Random& random, int spread, bool has_time) {
    if (random() % 30 == 0)
        return random() % 2 == 0 ? Sample{"infinity", {1, ""}} : Sample{"-infinity", {-1, ""}};
    std::string text = fmt::format("{}-{:02}-{:02}", 2000 + any_integer(random, 10, spread), 1 + random() % 2,
                                   1 + random() % 2);
    if (has_time) text += fmt::format(" 00:00:{:02}.{:06}", random() % 2, random() % 3);
    return {text, {0, text}};
}

Sample any_interval(Random& random, int spread) {
    const std::int64_t months = any_integer(random, 28, spread);
    const std::int64_t days = static_cast<std::int64_t>(random() % 3) * 30;
    const auto micros = static_cast<std::int64_t>(random() % 3);
    return {fmt::format("{} months {} days {} microseconds", months, days, micros),
            {Wide{months * 30 + days} * 86'400'000'000 + micros, ""}};
}

const std::array<std::string, 13> kSortedTypes{"boolean",   "smallint",    "integer", "bigint", "real",
                                               "float8",    "numeric",     "text",    "bytea",  "date",
                                               "timestamp", "timestamptz", "interval"};

Sample any_value(const std::string& type, Random& random, int spread) {
    if (type == "real" || type == "float8") return any_float(random, spread);
    if (type == "numeric") return any_numeric(random, spread);
    if (type == "text" || type == "bytea") return any_bytes(random, spread, type == "text");
    if (type == "date" || type.starts_with("timestamp")) return any_moment(random, spread, type != "date");
    if (type == "interval") return any_interval(random, spread);
    const std::int64_t value = type == "boolean" ? static_cast<std::int64_t>(random() % 2)
                                                 : any_integer(random,
                                                               type == "smallint"  ? 16
                                                               : type == "integer" ? 32
                                                                                   : 64,
                                                               spread);
    return {std::to_string(value), {value, ""}};
}

/// A table of random rows, and for each the rank of its values among their column's.
class RandomTable {
public:
    static constexpr int kNull = -1;

    RandomTable(sortie::Connection& connection, const std::vector<std::string>& types, std::size_t count,
                Random& random)
        : ranks(count) {
        std::vector<std::string> lines(count);
        std::string definition;
        for (std::size_t column = 0; column < types.size(); ++column) {
            definition += fmt::format("{}c{} {}", column == 0 ? "" : ", ", column, types[column]);
            fill_column(types[column], column == 0 ? "" : ",", lines, random);
        }
        connection.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (" + definition + ")");
        const std::string csv = fmt::format("{}\n", fmt::join(lines, "\n"));
        connection.on_copy_input([&, read = std::size_t{0}](std::span<char> buffer) mutable {
            const std::size_t size = csv.copy(buffer.data(), buffer.size(), read);
            read += size;
            return size;
        });
        connection.execute("COPY t FROM STDIN (FORMAT csv, NULL 'null')");
        texts = sortie::testing::rows_of(connection, "SELECT * FROM t");
    }

    std::vector<std::vector<int>> ranks;
    std::vector<std::string> texts;

private:
    void fill_column(const std::string& type, const char* separator, std::vector<std::string>& lines,
                     Random& random) {
        const int spread = static_cast<int>(random() % 6);
        const auto null_percent = std::array{0U, 0U, 10U, 90U}[random() % 4];
        std::map<decltype(Sample::key), std::vector<std::size_t>> rows_by_key;
        for (std::size_t row = 0; row < lines.size(); ++row) {
            const bool is_null = random() % 100 < null_percent;
            const Sample sample = any_value(type, random, spread);
            lines[row] += separator + (is_null ? "null" : '"' + sample.literal + '"');
            ranks[row].push_back(kNull);
            if (!is_null) rows_by_key[sample.key].push_back(row);
        }
        for (int rank = 0; const auto& [key, rows] : rows_by_key) {
            for (const std::size_t row : rows) ranks[row].back() = rank;
            ++rank;
        }
    }
};

/// Runs one random ORDER BY over the table. Rows that tie may come in any order.
void check_random_order(sortie::Connection& connection, const RandomTable& table, Random& random) {
    std::string query = "SELECT * FROM t ORDER BY ";
    std::vector<std::vector<int>> keys(table.texts.size());
    const std::size_t columns = table.ranks[0].size();
    for (std::size_t key = 0, count = 1 + random() % columns; key < count; ++key) {
        const std::size_t column = random() % columns;
        const bool descending = random() % 2 == 0;
        const bool nulls_first = random() % 2 == 0;
        query += fmt::format("{}c{} {} NULLS {}", key == 0 ? "" : ", ", column, descending ? "DESC" : "ASC",
                             nulls_first ? "FIRST" : "LAST");
        for (std::size_t row = 0; row < keys.size(); ++row) {
            const int rank = table.ranks[row][column];
            keys[row].push_back(rank == RandomTable::kNull ? (nulls_first ? INT32_MIN : INT32_MAX)
                                : descending               ? -rank
                                                           : rank);
        }
    }
    std::multimap<std::string_view, std::vector<int>> unseen;
    for (std::size_t row = 0; row < keys.size(); ++row) unseen.emplace(table.texts[row], keys[row]);
    std::ranges::sort(keys);

    std::size_t count = keys.size();
    if (const auto limit_kind = random() % 4; limit_kind < 2) {
        count = 1 + random() % (1 + count / std::array{1U, 100U}[random() % 2]) % count;
        query += fmt::format(" FETCH FIRST {} ROWS {}", count, limit_kind == 0 ? "ONLY" : "WITH TIES");
        while (limit_kind == 1 && count < keys.size() && keys[count] == keys[count - 1]) ++count;
    }
    CAPTURE(query);
    const std::vector<std::string> rows = sortie::testing::rows_of(connection, query);
    REQUIRE(rows.size() == count);
    for (std::size_t i = 0; i < count; ++i) {
        const auto found = unseen.find(rows[i]);
        if (found == unseen.end() || found->second != keys[i]) FAIL("row " << i << " is wrong: " << rows[i]);
        unseen.erase(found);
    }
}

void check_random_sorts(std::uint64_t seed, std::size_t rows, std::size_t columns,
                        const std::vector<std::string>& memories) {
    Random random(seed);
    sortie::Database database;
    sortie::Connection connection = database.connect();
    std::vector<std::string> types{kSortedTypes[seed % kSortedTypes.size()]};
    while (types.size() < columns) types.push_back(kSortedTypes[random() % kSortedTypes.size()]);
    const RandomTable table(connection, types, rows, random);
    for (const std::string& memory : memories) {
        const std::string settings =
            fmt::format("SET work_mem = '{}'; SET threads = {}; SET io_method = {}; SET sort_allocator = {}",
                        memory, rows > 50000 ? 2 : 1 + random() % 2, random() % 2 == 0 ? "io_uring" : "sync",
                        random() % 4 == 0 ? "freelist" : "generation");
        CAPTURE(seed, types, settings);
        connection.execute(settings);
        check_random_order(connection, table, random);
    }
}

}  // namespace

TEST_CASE("ORDER BY agrees with a naive sort") {
    // 13 types and 4 widths have no common factor, so each type leads at each width.
    for (std::uint64_t seed = 0; seed < 4 * kSortedTypes.size(); ++seed) {
        check_random_sorts(seed, 1 + seed * 7919 % 300, 1 + seed % 4, {"64kB", "4MB"});
        check_random_sorts(seed, seed % 4 == 0 ? 6000 : 2500, 1 + seed % 4, {"64kB", "150kB", "4MB"});
    }
}

TEST_CASE("ORDER BY agrees with a naive sort when threads share the scan", "[concurrent]") {
    check_random_sorts(7, 70000, 6, {"8MB", "1GB"});
}

TEST_CASE("ORDER BY agrees with a naive sort of rows that arrive in some key's order") {
    for (std::uint64_t seed = 0; seed < 2 * kSortedTypes.size(); ++seed) {
        Random random(seed);
        sortie::Connection connection = sortie::Database().connect();
        const RandomTable table(
            connection, {kSortedTypes[seed % 5], kSortedTypes[seed % kSortedTypes.size()]}, 2200, random);
        connection.execute(
            fmt::format("CREATE TABLE u AS TABLE t ORDER BY c1 {}; DROP TABLE t; CREATE VIEW t AS TABLE u",
                        seed % 2 == 0 ? "ASC" : "DESC"));
        CAPTURE(seed);
        for (int query = 0; query < 12; ++query) check_random_order(connection, table, random);
    }
}
