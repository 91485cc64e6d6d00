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
