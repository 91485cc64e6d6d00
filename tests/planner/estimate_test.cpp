#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"

using sortie::testing::Explained;

namespace {

/// About 4 MB of rows.
sortie::Connection connect_to_analyzed_table() {
    sortie::Connection connection = sortie::Database().connect();
    connection.execute(R"(
        CREATE TABLE t AS
        SELECT i AS id, i % 40 AS kind, i * 7919 % 10007 AS shuffled, nullif(i % 4, 0) AS sparse,
               repeat('x', i % 160) AS note
        FROM generate_series(1, 40000) AS g(i);
        ANALYZE; SET threads = 1)");
    return connection;
}

}  // namespace

TEST_CASE("a scan's rows and width are estimated within a fifth") {
    sortie::Connection connection = connect_to_analyzed_table();
    for (const char* query :
         {"SELECT * FROM t", "SELECT note FROM t WHERE kind = 7", "SELECT id FROM t WHERE shuffled < 2000",
          "SELECT id, note FROM t WHERE sparse IS NULL", "SELECT * FROM t WHERE id BETWEEN 5000 AND 9000"}) {
        CAPTURE(query);
        const Explained plan(connection, query);
        for (const std::string figure : {"Rows", "Width"}) {
            const double actual = plan.figure("Seq Scan", "Actual " + figure);
            CHECK(std::abs(plan.figure("Seq Scan", "Plan " + figure) - actual) <= actual / 5);
        }
    }
}

TEST_CASE("groups by a computed key are counted from its results") {
    sortie::Connection connection = connect_to_analyzed_table();
    const Explained plan(connection, "SELECT shuffled / 1000, count(*) FROM t GROUP BY 1");
    CHECK(plan.figure("Aggregate", "Plan Rows") == Approx(11).margin(2));
}

TEST_CASE("block sizes follow the estimates") {
    sortie::Connection connection = connect_to_analyzed_table();
    connection.execute("CREATE TABLE ten AS SELECT * FROM t LIMIT 10; CREATE INDEX ON t (kind); ANALYZE");
    CHECK(Explained(connection, "SELECT * FROM ten ORDER BY note").figure("Sort", "Initial Block Bytes") <=
          8192);

    // A group is a fortieth of the table.
    const Explained grouped(connection, "SELECT string_agg(note, '' ORDER BY id) FROM t GROUP BY kind");
    CHECK(grouped.figure("Ordered Aggregate", "Initial Block Bytes") > 80'000);
    CHECK(grouped.figure("Ordered Aggregate", "Initial Block Bytes") < 130'000);
    // A condition on the grouping column leaves fewer groups, not smaller ones.
    const Explained some(connection,
                         "SELECT string_agg(note, '' ORDER BY id) FROM t WHERE kind < 10 GROUP BY kind");
    CHECK(some.figure("Ordered Aggregate", "Initial Block Bytes") > 80'000);
    const Explained incremental(
        connection, "SELECT * FROM (SELECT * FROM t ORDER BY kind OFFSET 0) AS s ORDER BY kind, note");
    CHECK(incremental.figure("Incremental Sort", "Initial Block Bytes") < 140'000);
    CHECK(incremental.figure("Incremental Sort", "Blocks Allocated") < 10);

    const std::string whole = "SELECT * FROM t ORDER BY shuffled";
    const double planned = Explained(connection, whole).figure("Sort", "Blocks Allocated");
    connection.execute("SET block_sizing = doubling");
    CHECK(2 * planned <= Explained(connection, whole).figure("Sort", "Blocks Allocated"));
}

TEST_CASE("an estimate that is wrong by 1000x causes no spill") {
    sortie::Connection connection = connect_to_analyzed_table();
    connection.execute("SET threads = 2");
    for (const char* query : {"SELECT * FROM t ORDER BY shuffled", "SELECT shuffled FROM t ORDER BY 1",
                              "SELECT * FROM t WHERE kind = 1 ORDER BY note",
                              "SELECT string_agg(note, '' ORDER BY id) FROM t GROUP BY kind"}) {
        const auto spills = [&](int kilobytes, double scale) {
            connection.execute(
                fmt::format("SET work_mem = '{}kB'; SET row_estimate_scale = {}", kilobytes, scale));
            return Explained(connection, query).mentions("Spill IO");
        };
        int too_little = 64;
        int enough = 16384;
        REQUIRE(spills(too_little, 1));
        while (enough - too_little > 1) {
            const int middle = (too_little + enough) / 2;
            (spills(middle, 1) ? too_little : enough) = middle;
        }
        CAPTURE(query, enough);
        CHECK(!spills(enough, 1000));
        CHECK(!spills(enough, 0.001));
    }
}
