// Values of every type and shape come back from a column group as they went in, by whichever way they are
// read.

#include <fmt/format.h>

#include <random>

#include "storage/columns/bit_packing.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {
namespace {

struct ValueShape {
    /// Of the row's number i, and of r, which is unrelated to it and below 2^31.
    const char* expression;
    const char* encoding;
};

constexpr ValueShape kValueShapes[] = {
    {"r % 1000 - 500", "packed"},
    {"7", "constant"},
    {"r % 3 = 0", "packed"},
    {"i / 100 * 1000003", "runs"},
    {"(r % 9) * (r % 9) * 98765432101 + r % 9 % 2", "dictionary"},
    {"CASE r % 3 WHEN 0 THEN -9223372036854775807 - 1 WHEN 1 THEN 9223372036854775807 ELSE r END", "packed"},
    {"(r % 65536 - 32768)::smallint", "packed"},
    {"timestamp '2024-01-01' + r % 100000 * interval '1 second'", "packed"},
    {"CASE WHEN i = 5 THEN date 'infinity' ELSE date '1999-12-01' + (r % 90)::int END", "packed"},
    {"(r % 100000 - 50000) / 100.0::float8", "decimal"},
    {"((r % 100000) / 1000.0)::real", "decimal"},
    {"sqrt(r) * (i % 3 - 1)", "packed"},
    {"(ARRAY['NaN', '-0', '0', '-Infinity', 'Infinity', '1.5', '1e300']::float8[])[1 + r % 7]", "dictionary"},
    {"(r % 100000 - 50000) * 0.001", "decimal"},
    {"round(r / 7.0, (i % 4)::int)", "packed"},
    {"CASE WHEN i % 50 = 0 THEN 'NaN' ELSE (r - 1e9) * 1e20 END", "packed"},
    {"r % 50 * interval '1 month 2 days 3 seconds' - r % 7 * interval '40 days'", "packed"},
    {"(ARRAY['', 'air', 'rail', 'a text of more than sixteen bytes'])[1 + r % 4]", "dictionary"},
    {"'one'::text", "constant"},
    {"'https://example.com/a/long/common/prefix/' || r % 300 || repeat('/x', (r % 4)::int)", "symbols"},
    {"CASE WHEN i % 7 = 0 THEN '' WHEN i % 997 = 0 THEN repeat(md5(r::text), 400) ELSE md5(r::text) END",
     "symbols"},
    {"chr((128 + r % 50000)::int) || i", "plain"},
    {"('\\x00ff' || repeat('00', (r % 40)::int) || md5(r::text) || 'ff')::bytea", "symbols"},
    {"ARRAY[r % 5, NULL, i % 3]", "dictionary"},
};

}  // namespace

TEST_CASE("numbers of any width and count unpack as they were packed, together or alone") {
    engine::Budget budget(engine::kMiB);
    engine::BlockCache cache(budget, 0);
    engine::Context context(cache);
    std::mt19937_64 random(1);
    for (unsigned width = 1; width <= 64; ++width) {
        for (const std::size_t count : {1U, 3U, 4U, 255U, 256U, 1021U, 1024U}) {
            CAPTURE(width, count);
            const std::uint64_t base = random();
            std::vector<std::int64_t> values(count);
            for (std::int64_t& value : values)
                value = static_cast<std::int64_t>(base + (random() >> (64 - width)));
            engine::Array<std::byte> packed(context);
            engine::pack_bits(values, static_cast<std::int64_t>(base), width, packed);
            REQUIRE(packed.size() == engine::packed_bytes(count, width));

            std::vector<std::int64_t> unpacked(count);
            engine::unpack_bits(packed.data(), static_cast<std::int64_t>(base), width, unpacked);
            REQUIRE(unpacked == values);
            const std::size_t position = random() % count;
            const engine::PackedPlace place(position, width);
            REQUIRE(static_cast<std::int64_t>(base + place.read(&packed[place.offset])) == values[position]);
        }
    }
}

TEST_CASE("a sealed column answers as its rows did") {
    const ValueShape shape = GENERATE(from_range(std::begin(kValueShapes), std::end(kValueShapes)));
    const std::string is_present = GENERATE("true", "r % 5 > 0 AND i NOT BETWEEN 1000 AND 2100");
    CAPTURE(shape.expression, is_present);
    Connection connection = Database().connect();
    connection.execute(
        fmt::format("CREATE TABLE heap AS SELECT i, r, CASE WHEN {} THEN {} END AS v FROM (SELECT i, i * i * "
                    "48271 % 2147483647 AS r "
                    "FROM generate_series(1::bigint, 6000) g(i)) s; SET force_seal = on; CREATE TABLE sealed "
                    "AS SELECT * FROM heap; "
                    "CREATE INDEX ON sealed (r); RESET force_seal",
                    is_present, shape.expression));
    if (is_present == "true")
        CHECK_THAT(rows_of(connection, "SHOW STORAGE sealed")[2], Catch::Matchers::Contains(shape.encoding));
    CHECK(rows_of(connection, "SHOW STORAGE heap")[2] == "heap|column|v|0|0|");

    std::vector<std::string> queries{
        "SELECT * FROM @",
        "SELECT v FROM @ WHERE r % 50 = 0",
        "SELECT v FROM @ WHERE r % 3 > 0",
        "SELECT v FROM @ WHERE r < 5000000 ORDER BY r DESC, i",
        "SELECT i FROM @ WHERE v IS NULL",
        "SELECT count(*) FROM @ WHERE v IS NOT NULL",
        "SELECT min(i), count(*) FROM @ GROUP BY v, i % 2 ORDER BY 1",
        "SELECT i FROM @ ORDER BY v, i LIMIT 9",
        "SELECT i FROM @ ORDER BY v DESC, i LIMIT 9",
        "SELECT i FROM @ WHERE v::text LIKE '%1%2%'",
        "SELECT count(*), sum(a.i) FROM @ a JOIN heap b ON a.v = b.v AND b.i BETWEEN 3000 AND 3003"};
    for (const std::string& value :
         rows_of(connection, "SELECT v FROM heap WHERE i IN (3, 700, 5000) AND v IS NOT NULL")) {
        for (const char* test : {"=", "<", ">=", "<=", ">"})
            queries.push_back(fmt::format("SELECT count(*), sum(i) FROM @ WHERE v {} '{}'", test, value));
    }
    const auto require_same_answers = [&] {
        for (const std::string& query : queries) {
            CAPTURE(query);
            const auto of = [&](const char* table) {
                return rows_of(connection, std::string(query).replace(query.find('@'), 1, table));
            };
            REQUIRE((of("sealed") == of("heap")));
        }
        REQUIRE(connection.check_integrity().empty());
    };
    require_same_answers();

    // Enough rows to have the column encoded again, with NULLs coming and going.
    for (const char* table : {"heap", "sealed"})
        connection.execute(
            fmt::format("UPDATE {0} a SET v = b.v FROM {0} b WHERE b.i = 6001 - a.i AND a.i % 4 = 0", table));
    for (std::string& query : queries) query = fmt::format("SELECT s::text FROM ({}) q(s) ORDER BY 1", query);
    queries[0] = "SELECT * FROM @ ORDER BY i";
    require_same_answers();
}

TEST_CASE("a bound of another scale or precision drops no row that it should keep") {
    Connection connection = Database().connect();
    connection.execute(
        "SET force_seal = on; CREATE TABLE t AS SELECT i, (i * 0.01)::numeric(9, 2) AS n, (i / 100.0)::real "
        "AS f "
        "FROM generate_series(-3000, 3000) g(i)");
    const std::pair<const char*, int> cases[] = {{"n > 0.005", 3000},
                                                 {"n >= -0.005", 3001},
                                                 {"n < -29.995", 1},
                                                 {"n <= -1", 2901},
                                                 {"n = 0.010", 1},
                                                 {"n = 0.011", 0},
                                                 {"n < 1e30", 6001},
                                                 {"n < 'NaN'", 6001},
                                                 {"n > 1e-30", 3000},
                                                 {"f <= 0.1::real", 3011},
                                                 {"f >= 29.99::real", 2},
                                                 {"f < 'NaN'", 6001},
                                                 {"f > '-Infinity'", 6001},
                                                 {"i > 9223372036854775807", 0},
                                                 {"i IN (-3000, 5, 9999)", 2},
                                                 {"i = NULL", 0},
                                                 {"i > 5 AND i > 2990 AND i < 2995", 4}};
    for (const auto& [condition, rows] : cases) {
        CAPTURE(condition);
        CHECK(connection.query(fmt::format("SELECT count(*) FROM t WHERE {}", condition)).value<int>() ==
              rows);
    }
    CHECK(connection.query("SELECT count(*) FROM t WHERE i > 9999 AND i < 1 / $1", 0).value<int>() == 0);
}

}  // namespace sortie::testing
