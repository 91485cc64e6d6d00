// Joins and hash aggregates against answers worked out here, with every way of running them.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/rows.hpp"

using sortie::testing::Explained;
using sortie::testing::rows_of;

namespace {

constexpr std::array kWaysToRun{
    "SET threads = 1",       "SET force_parallel = on",
    "SET force_spill = on",  "SET force_parallel = on; SET force_spill = on",
    "SET work_mem = '64kB'", "SET work_mem = '64kB'; SET force_parallel = on; SET row_estimate_scale = 0.001",
};

using Key = std::optional<std::int64_t>;

std::string text_of(Key key) { return key ? std::to_string(*key) : "NULL"; }

/// Keys that are dense, far apart, or half of them the same. Row i has id i.
std::vector<Key> make_keyed_table(sortie::Connection& connection, const std::string& name, std::size_t rows,
                                  unsigned spread, std::mt19937& random) {
    connection.execute(fmt::format("CREATE TABLE {} (id int, k bigint, pad text)", name));
    std::vector<Key> keys;
    std::string values;
    for (std::size_t id = 0; id < rows; ++id) {
        const auto drawn = static_cast<std::int64_t>(random() % 1500) - 700;
        const Key key = spread == 0   ? drawn
                        : spread == 1 ? drawn * (INT64_MAX / 1000)
                                      : static_cast<std::int64_t>(random() % 2) * drawn;
        keys.push_back(random() % 20 == 0 ? std::nullopt : key);
        values += fmt::format("{}({}, {}, '{:x>60}')", id == 0 ? "" : ",", id, text_of(keys.back()), id);
    }
    connection.execute(fmt::format("INSERT INTO {} VALUES {}; ANALYZE", name, values));
    return keys;
}

void check_every_way(sortie::Connection& connection, const std::string& query,
                     std::vector<std::string> expected) {
    std::ranges::sort(expected);
    for (const std::string way : kWaysToRun) {
        CAPTURE(query, way);
        connection.execute("RESET ALL; " + way);
        std::vector<std::string> rows = rows_of(connection, query);
        std::ranges::sort(rows);
        REQUIRE(rows.size() == expected.size());
        REQUIRE((rows == expected));
    }
}

}  // namespace

TEST_CASE("every kind of join finds exactly its pairs", "[concurrent]") {
    const unsigned spread = GENERATE(0U, 1U, 2U);
    std::mt19937 random(spread);
    sortie::Connection connection = sortie::Database().connect();
    const std::vector<Key> left = make_keyed_table(connection, "l", spread == 2 ? 300 : 2500, spread, random);
    const std::vector<Key> right = make_keyed_table(connection, "r", 3000, spread, random);
    // The rest of the condition reads both pads, so that neither side is small.
    const std::string key = GENERATE(as<std::string>(), "l.k = r.k", "l.k::text = r.k::text");
    const std::string condition = key + " AND (l.id + r.id + length(l.pad || r.pad)) % 40 = 0";

    std::vector<std::string> pairs;
    std::vector<bool> left_matched(left.size());
    std::vector<bool> right_matched(right.size());
    for (std::size_t a = 0; a < left.size(); ++a) {
        for (std::size_t b = (40 - a % 40) % 40; b < right.size(); b += 40) {
            if (!left[a] || left[a] != right[b]) continue;
            pairs.push_back(fmt::format("{}|{}", a, b));
            left_matched[a] = right_matched[b] = true;
        }
    }
    REQUIRE(pairs.size() > 20);
    check_every_way(connection, "SELECT l.id, r.id FROM l JOIN r ON " + condition, pairs);

    std::vector<std::string> marks;
    std::vector<std::string> lonely;
    for (std::size_t a = 0; a < left.size(); ++a) {
        marks.push_back(fmt::format("{}|{}", a, left_matched[a] ? 't' : 'f'));
        if (!left_matched[a]) lonely.push_back(std::to_string(a));
        if (!left_matched[a]) pairs.push_back(fmt::format("{}|NULL", a));
    }
    check_every_way(connection, "SELECT l.id, r.id FROM l LEFT JOIN r ON " + condition, pairs);
    check_every_way(connection, "SELECT id, EXISTS (SELECT FROM r WHERE " + condition + ") FROM l", marks);
    check_every_way(connection, "SELECT id FROM l WHERE NOT EXISTS (SELECT FROM r WHERE " + condition + ")",
                    lonely);

    for (std::size_t b = 0; b < right.size(); ++b) {
        if (!right_matched[b]) pairs.push_back(fmt::format("NULL|{}", b));
    }
    const std::string full = "SELECT l.id, r.id FROM l FULL JOIN r ON " + condition;
    check_every_way(connection, full, pairs);
    CHECK((spread == 2 || Explained(connection, full).figure("Hash Join", "Spilled Bytes") > 0));
}

TEST_CASE("hashed groups have each of their rows once", "[concurrent]") {
    const unsigned spread = GENERATE(0U, 1U, 2U);
    std::mt19937 random(spread);
    sortie::Connection connection = sortie::Database().connect();
    const std::vector<Key> keys = make_keyed_table(connection, "t", 6000, spread, random);

    std::map<Key, std::vector<std::size_t>> groups;
    for (std::size_t id = 0; id < keys.size(); ++id) groups[keys[id]].push_back(id);
    std::vector<std::string> expected;
    for (const auto& [key, ids] : groups) {
        std::size_t sum = 0;
        std::string greatest;
        for (const std::size_t id : ids) {
            sum += id;
            greatest = std::max(greatest, fmt::format("{:x>60}", id));
        }
        expected.push_back(fmt::format("{}|{}|{}|{}.{}|{}|{}|{}", text_of(key), ids.size(), sum, sum / 10,
                                       sum % 10, sum == 0 ? "0" : std::to_string(sum) + std::string(20, '0'),
                                       ids.front(), greatest));
    }
    for (const std::string key : {"k", "k::text", "k::numeric"}) {
        check_every_way(connection,
                        "SELECT " + key +
                            ", count(*), sum(id), sum(id * 0.1), sum(id * 100000000000000000000), min(id), "
                            "max(pad) FROM t GROUP BY 1",
                        expected);
    }
}

TEST_CASE("rows that share no group go past the table, and are merged later", "[concurrent]") {
    sortie::Connection connection = sortie::Database(sortie::Options{.threads = 2}).connect();
    // The first half has no key twice, and the second repeats it.
    CHECK(rows_of(connection,
                  "SELECT count(*), min(n), max(n), sum(s) FROM (SELECT count(*) AS n, sum(i) AS s FROM "
                  "generate_series(0, 299999) AS g(i) GROUP BY i % 150000 * 7::bigint) AS q") ==
          std::vector<std::string>{"150000|2|2|44999850000"});
}

TEST_CASE("a full table keeps the groups that most rows have", "[concurrent]") {
    sortie::Connection connection = sortie::Database(sortie::Options{.threads = 2}).connect();
    connection.execute(
        "CREATE TABLE t AS SELECT i, i * i % 1000003 % 12000 * 1000003 AS k FROM generate_series(1::bigint, "
        "400000) i");
    const std::string groups = "SELECT count(*) AS n, sum(i * 0.5) AS s FROM t GROUP BY k";
    const std::string query = "SELECT count(*), sum(n), sum(s) FROM (" + groups + ") q";
    const std::vector<std::string> expected{"12000|400000|40000100000.0"};
    check_every_way(connection, query, expected);

    connection.execute("RESET ALL; SET threads = 1; SET work_mem = '1200kB'");
    CHECK(rows_of(connection, query) == expected);
    const double spilled = Explained(connection, groups).figure("Aggregate", "Spilled Bytes");
    CHECK((spilled > 0 && spilled < 400000 * 12));
}

TEST_CASE("a table may fill the memory that a sort above has no use for yet", "[concurrent]") {
    const std::size_t threads = GENERATE(1U, 2U);
    sortie::Connection connection =
        sortie::Database(sortie::Options{.memory_limit = 32 << 20, .threads = threads}).connect();
    connection.execute(fmt::format(
        "CREATE TABLE t AS SELECT i % {} AS k, i FROM generate_series(1, 1200000) i", 120000 / threads));
    const std::string query = "SELECT k, sum(i) FROM t GROUP BY k ORDER BY 2 DESC LIMIT 1";
    CHECK(rows_of(connection, query) == std::vector<std::string>{threads == 1 ? "0|6600000" : "0|12600000"});
    const Explained explained(connection, query);
    CHECK(explained.figure("Aggregate", "Spilled Bytes") == 0);
    CHECK(explained.figure("Aggregate", "Peak Memory Bytes") >
          explained.figure("Aggregate", "Memory Share Bytes"));
}

TEST_CASE("states that grow once the table is full stay inside the limit", "[concurrent]") {
    sortie::Connection connection = sortie::Database(sortie::Options{.memory_limit = 8 << 20}).connect();
    CHECK(rows_of(connection,
                  "SELECT count(*), sum(length(m)) FROM (SELECT max(CASE WHEN i > 10000 THEN repeat('x', "
                  "2000) END) "
                  "AS m FROM generate_series(1, 20000) AS g(i) GROUP BY i % 10000) AS q") ==
          std::vector<std::string>{"10000|20000000"});
}

TEST_CASE("a few huge states among many small ones stay inside the limit") {
    sortie::Connection connection =
        sortie::Database(sortie::Options{.memory_limit = 16 << 20, .threads = 1}).connect();
    CHECK(rows_of(connection,
                  "SELECT sum(length(m)) FROM (SELECT max(repeat('x', CASE WHEN i % 5000 = 0 THEN 2500000 "
                  "ELSE 32 END)) "
                  "AS m FROM generate_series(1, 50000) AS g(i) GROUP BY -i) AS q") ==
          std::vector<std::string>{"26599680"});
}
