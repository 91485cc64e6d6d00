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

}  // namespace sortie::testing
