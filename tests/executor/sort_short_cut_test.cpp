// The short cuts of a large sort, each on rows that are made to reach it.

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {

TEST_CASE("a sort's short cuts hold when one row breaks the pattern") {
    Connection connection = Database().connect();
    const auto is_sorted = [&](const std::string& rows, const std::string& keys) {
        connection.execute("CREATE TABLE t AS SELECT " + rows + " FROM generate_series(1, 70000) i");
        REQUIRE(connection.execute("CREATE TABLE s AS SELECT * FROM t ORDER BY " + keys) == 70000);
        const auto misplaced = connection
                                   .query(fmt::format("SELECT count(*) FROM (SELECT a, b, c, lag(a) OVER () "
                                                      "x, lag(b) OVER () y, lag(c) OVER () z FROM s) "
                                                      "pairs WHERE (x, y, z) > ({})",
                                                      keys))
                                   .value<int>();
        connection.execute("DROP TABLE t; DROP TABLE s");
        return misplaced == 0;
    };
    for (const int odd : {0, 2, 32768, 32769, 70000}) {
        CAPTURE(odd);
        CHECK(
            is_sorted(fmt::format("i % 3 a, CASE i WHEN {} THEN -1 ELSE i / 9 END b, i c", odd), "a, b, c"));
        CHECK(is_sorted(
            fmt::format("CASE i WHEN {} THEN 'shared by z' ELSE 'shared by nearly all ' || i % 999 END a, "
                        "i % 7 b, -i c",
                        odd),
            "a, b, c"));
    }
}

TEST_CASE("rows that arrive in order, or in the opposite one, keep their ties in order", "[concurrent]") {
    Connection connection = Database(Options{.threads = 2}).connect();
    // The longest run of ties crosses the threads' slices.
    const char* key =
        GENERATE("i", "i / 3", "i / 40000", "(i / 7) * 0.5::float8", "lpad((i / 2)::text, 6, '0')");
    const int odd = GENERATE(0, 32769, 69999);
    connection.execute(fmt::format(
        "CREATE TABLE t AS SELECT {} AS k, n FROM (SELECT CASE n WHEN {} THEN 5 ELSE n END AS i, n "
        "FROM generate_series(1, 70001) n) q",
        key, odd));
    for (const auto& [direction, wrong] : {std::pair("ASC", '>'), {"DESC", '<'}}) {
        CAPTURE(key, odd, direction);
        connection.execute(fmt::format("CREATE TABLE s AS SELECT * FROM t ORDER BY k {}", direction));
        CHECK(rows_of(connection,
                      fmt::format(
                          "SELECT count(DISTINCT n), count(*) FILTER (WHERE x {} k OR x = k AND m > n) FROM "
                          "(SELECT k, n, lag(k) OVER () x, lag(n) OVER () m FROM s) pairs",
                          wrong)) == std::vector<std::string>{"70001|0"});
        connection.execute("DROP TABLE s");
    }
}

TEST_CASE("a NULL costs a sort nothing of the text beside it") {
    Connection connection = Database().connect();
    // Reading that text for each would be four terabytes.
    CHECK(
        rows_of(connection,
                "SELECT count(*), count(t) FROM (SELECT CASE i WHEN 9900 THEN repeat('x', 10000000) END AS t "
                "FROM generate_series(1, 400000) i ORDER BY 1 OFFSET 1) q") ==
        std::vector<std::string>{"399999|0"});
}

TEST_CASE("a sort that keeps all its rows gives just those of its OFFSET and LIMIT", "[concurrent]") {
    constexpr long kRows = 1'100'000;  // more than a top-N sort keeps
    Connection connection = Database().connect();
    connection.execute(
        fmt::format("CREATE TABLE t AS SELECT i * 7919 % {0} AS k, i FROM generate_series(1::bigint, {0}) i; "
                    "SET threads = 2",
                    kRows));
    for (const auto& [work_mem, columns] : {std::pair("0", "k"), {"9MB", "k, i"}}) {
        connection.execute(fmt::format("SET work_mem = '{}'", work_mem));
        for (const auto& [offset, count] : {std::pair(3L, kRows - 10), {kRows - 5, 100L}}) {
            CAPTURE(work_mem, offset);
            const long last = std::min(offset + count, kRows) - 1;
            CHECK(connection
                      .query(fmt::format("SELECT concat_ws(' ', min(k), max(k), count(*), count({})) FROM "
                                         "(SELECT {} FROM t ORDER BY k OFFSET {} LIMIT {}) q",
                                         std::string_view(columns).back(), columns, offset, count))
                      .value<std::string>() ==
                  fmt::format("{0} {1} {2} {2}", offset, last, last + 1 - offset));
        }
    }
}

TEST_CASE("a merge passes over the rows between percentiles, and before an OFFSET", "[concurrent]") {
    Connection connection = Database().connect();
    connection.execute(
        "CREATE TABLE t AS SELECT i * 7919 % 200001 AS k FROM generate_series(1::bigint, 200001) i;"
        "SET work_mem = '600kB'");
    for (const int threads : {1, 2}) {
        connection.execute(fmt::format("SET threads = {}", threads));
        for (const char* key : {"k", "k::numeric"}) {
            CHECK(rows_of(connection, fmt::format("SELECT percentile_disc(ARRAY[0.9, 0, 0.5, 0.500005, 1]) "
                                                  "WITHIN GROUP (ORDER BY {0}), "
                                                  "percentile_disc(0.25) WITHIN GROUP (ORDER BY {0}) FROM t",
                                                  key)) ==
                  std::vector<std::string>{"{180000,0,100000,100001,200000}|50000"});
        }
        CHECK(rows_of(connection,
                      "SELECT count(*), count(*) FILTER (WHERE k = n + 149999) FROM (SELECT k, row_number() "
                      "OVER () n "
                      "FROM (SELECT k FROM t ORDER BY k OFFSET 150000) s) q") ==
              std::vector<std::string>{"50001|50001"});
    }
}

TEST_CASE("a large sort keeps the numerics that it shortens") {
    Connection connection = Database().connect();
    connection.execute(R"(
        CREATE TABLE t (i int, a numeric(9,2), b numeric(18,0), c numeric(19,1), d numeric(8,-3), e numeric(2,5));
        INSERT INTO t SELECT i, i * 0.25, -i, i, i * 1000, 0.00012 FROM generate_series(1, 400000) i;
        INSERT INTO t VALUES (-1, -9999999.99, 999999999999999999, 999999999999999999.9, 99999999000, 0),
                             (-2, 'NaN', 'NaN', 'NaN', 'NaN', 'NaN'), (-3, NULL, NULL, NULL, NULL, NULL);
        SET threads = 2)");
    const std::string digest =
        "SELECT count(*), sum(('0x' || left(md5(concat_ws('|', i, a, b, c, d, e)), 7))::int) FROM ";
    for (const std::string memory : {"256MB", "4MB"}) {
        connection.execute("SET work_mem = '" + memory +
                           "'; CREATE TABLE s AS SELECT * FROM t ORDER BY i % 1000");
        CHECK(rows_of(connection, digest + "s") == rows_of(connection, digest + "t"));
        connection.execute("DROP TABLE s");
    }
}

}  // namespace sortie::testing
