// Dropping rows before the sort must not change which rows lead their groups.

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {

TEST_CASE("groups whose keys share their low bits keep their own first rows") {
    Connection connection = Database().connect();
    // A group's values grow with its key, so one group's bar would turn another's rows away.
    // Only the middle batches have NULL keys.
    connection.execute(R"(
        CREATE TABLE t AS
        SELECT i AS id, CASE WHEN i NOT BETWEEN 20000 AND 22000 OR k <> 0 THEN k * 65536 END AS g, k * 2000000 + h AS x
        FROM (SELECT i, i % 7 - 3 AS k, i::bigint * 48271 % 1000003 AS h FROM generate_series(1, 40000) AS g(i)) AS s)");
    for (const char* order : {"x", "x DESC"}) {
        const auto leaders = [&](const char* rank) {
            return fmt::format(
                "SELECT g, id FROM (SELECT g, id, rank() OVER (PARTITION BY g ORDER BY {}) AS r FROM t) AS w "
                "WHERE {} <= 3 ORDER BY g, id",
                order, rank);
        };
        REQUIRE(Explained(connection, leaders("r")).mentions("Rows Wanted Per Group"));
        REQUIRE_FALSE(Explained(connection, leaders("abs(r)")).mentions("Rows Wanted Per Group"));
        const std::vector<std::string> expected = rows_of(connection, leaders("abs(r)"));
        REQUIRE(expected.size() == 8 * 3);
        CHECK(rows_of(connection, leaders("r")) == expected);
    }
}

TEST_CASE("the latest rows are found from the table's end", "[concurrent]") {
    Connection connection = Database(Options{.threads = 2}).connect();
    // Groups, a heap page between them, updated rows, and a tail of heap pages.
    connection.execute(R"(
        CREATE TABLE t AS SELECT i AS at, -i AS ago, i % 50 AS g, '' AS pad FROM generate_series(1, 100000) i;
        INSERT INTO t VALUES (100001, -100001, 50, repeat('x', 70000));
        INSERT INTO t SELECT i, -i, i % 50, '' FROM generate_series(100002, 300000) i;
        INSERT INTO t SELECT i, -i, i % 50, '' FROM generate_series(300001, 300020) i;
        UPDATE t SET g = 51 WHERE at = 7)");
    for (const char* latest : {"at DESC", "ago"}) {
        CAPTURE(latest);
        const std::string each = fmt::format("SELECT DISTINCT ON (g) at FROM t ORDER BY g, {}", latest);
        CHECK(rows_of(connection, "SELECT count(*), sum(at) FROM (" + each + ") q") ==
              std::vector<std::string>{fmt::format("52|{}", (299971 + 300020) * 25 + 100001 + 7)});
        CHECK(Explained(connection, each).figure("Sort", "Actual Rows") < 30000);

        const std::string all = fmt::format("SELECT at FROM t ORDER BY {} LIMIT ", latest);
        CHECK(rows_of(connection, all + "2") == std::vector<std::string>{"300020", "300019"});
        CHECK(Explained(connection, all + "2").figure("Seq Scan", "Actual Rows") < 100000);
        CHECK(rows_of(connection, "SELECT count(*), count(DISTINCT at) FROM (" + all + "400000) q") ==
              std::vector<std::string>{"300020|300020"});
    }
}

}  // namespace sortie::testing
