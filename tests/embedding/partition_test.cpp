#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {
namespace {

/// The rows whose keys, a and b, fall in one of so many parts.
TableSource part_of_rows(int part, int parts) {
    return {.columns = {{"a", SqlType::kInteger}, {"b", SqlType::kInteger}, {"n", SqlType::kInteger}},
            .open = [=] {
                return [=, i = 0](RowWriter& rows) mutable {
                    while (++i <= 60 && (i % 4 + i % 3 * 2) % parts != part) continue;
                    if (i <= 60)
                        rows.append(i % 4 == 0 ? std::nullopt : std::optional(i % 4), i % 3,
                                    i * i % 13 + i % 4);
                    return i <= 60;
                };
            }};
}

std::vector<std::string> answer_in_parts(Connection& connection, const std::string& sql, int parts) {
    std::vector<std::string> rows;
    for (int part = 0; part < parts; ++part) {
        connection.create_source("t", part_of_rows(part, parts));
        std::ranges::copy(rows_of(connection, sql), std::back_inserter(rows));
    }
    std::ranges::sort(rows);
    return rows;
}

}  // namespace

TEST_CASE("a query is accepted for partitions just where their answers add up") {
    Connection connection = Database().connect();
    connection.create_source("t", part_of_rows(0, 1));
    const std::string sql = GENERATE(
        "SELECT n + 1 FROM t WHERE a > 1", "SELECT a, b, median(n) FROM t GROUP BY b, a, n % 2",
        "SELECT a, median(n) FROM t GROUP BY a", "SELECT count(*) FROM t",
        "SELECT a + b, count(*) FROM t GROUP BY 1", "SELECT DISTINCT a, b FROM t", "SELECT DISTINCT n FROM t",
        "SELECT x, y, sum(n) FROM (SELECT b AS x, a AS y, n FROM t) s GROUP BY ALL",
        "SELECT a, b, sum(n) FROM (SELECT n % 2 AS a, b, n FROM t) s GROUP BY ALL",
        "SELECT a, b, n, count(*) FROM t GROUP BY a, b, ROLLUP (n)",
        "SELECT a, b, count(*) FROM t GROUP BY ROLLUP (a, b)",
        "SELECT rank() OVER (PARTITION BY a, b ORDER BY n) FROM t",
        "SELECT rank() OVER (PARTITION BY a ORDER BY n) FROM t",
        "SELECT n FROM t QUALIFY rank() OVER (PARTITION BY b, a ORDER BY n) = 1",
        "SELECT * FROM (SELECT DISTINCT ON (a, b) * FROM t ORDER BY a, b, n) s",
        "SELECT * FROM (SELECT DISTINCT ON (a) * FROM t ORDER BY a, b, n) s", "SELECT n FROM t LIMIT 5",
        "SELECT 1", "SELECT x.n, y.n FROM t x JOIN t y USING (a, b)",
        "SELECT x.n, y.n FROM t x JOIN t y USING (a)",
        "SELECT x.n FROM t x, t y, t z WHERE x.a = y.a AND y.b = x.b AND z.a = y.a AND z.b = x.b",
        "SELECT x.n FROM t x JOIN t y ON x.a = y.b AND x.b = y.a",
        "SELECT x.n FROM t x JOIN t y ON x.a = y.a OR x.b = y.b",
        "SELECT x.a, x.b, count(y.n) FROM t x LEFT JOIN t y ON x.a = y.a AND x.b = y.b AND y.n > 10 GROUP BY "
        "1, 2",
        "SELECT y.a, y.b, count(*) FROM t x LEFT JOIN t y ON x.a = y.a AND x.b = y.b AND y.n > 10 GROUP BY "
        "1, 2",
        "SELECT x.n, y.n FROM t x ASOF JOIN t y ON x.a = y.a AND x.b = y.b AND x.n > y.n",
        "SELECT v, n FROM t LEFT JOIN (VALUES (1), (99)) c(v) ON v = n",
        "SELECT v, n FROM t RIGHT JOIN (VALUES (1), (99)) c(v) ON v = n",
        "SELECT v, n FROM (VALUES (5), (99)) c(v) ASOF JOIN t ON v > n",
        "SELECT n FROM t WHERE n > (SELECT avg(n) FROM t)",
        "SELECT n FROM t x WHERE n > (SELECT avg(n) FROM t WHERE a = x.a AND b = x.b)",
        "SELECT n FROM t x WHERE n > (SELECT avg(n) FROM t WHERE a = x.a)",
        "SELECT n FROM t WHERE n IN (SELECT a FROM t WHERE b = 1)",
        "SELECT n FROM t WHERE n IN (SELECT generate_series(1, 5))",
        "SELECT m FROM t x, LATERAL (SELECT n AS m FROM t WHERE a = x.a AND b = x.b ORDER BY n LIMIT 2) s",
        "WITH c AS (SELECT a, b, max(n) AS m FROM t GROUP BY a, b) SELECT x.m FROM c x JOIN c y USING (a, b)",
        "SELECT n FROM t UNION ALL SELECT a FROM t", "SELECT n FROM t UNION ALL SELECT 1",
        "SELECT n FROM t WHERE n > 1 AND (a, b, n) IN (SELECT a, b, max(n) FROM t GROUP BY a, b)",
        "SELECT n FROM t WHERE (a, b) NOT IN (SELECT a, b FROM t WHERE a IS NULL AND b = 1)",
        "SELECT n FROM t WHERE a IN (SELECT a FROM t WHERE b = 1)",
        "SELECT a, b FROM t UNION SELECT b, a FROM t",
        "SELECT a, b FROM t EXCEPT SELECT a, b FROM t WHERE n = 0",
        "SELECT n FROM t INTERSECT SELECT a FROM t", "SELECT generate_series(1, n) FROM t");
    const Error verdict = error_of([&] { connection.require_partitionable(sql, "t", {"a", "b"}); });
    INFO(sql << ": " << verdict.what());
    const bool adds_up = answer_in_parts(connection, sql, 3) == answer_in_parts(connection, sql, 1);
    CHECK(verdict.sqlstate() == (adds_up ? "none" : "42P10"));
}

TEST_CASE("a query that cannot be partitioned is told why") {
    Connection connection = Database().connect();
    connection.create_source("t", part_of_rows(0, 1));
    const auto verdict = [&](const char* sql, const std::vector<std::string>& keys) {
        return error_of([&] { connection.require_partitionable(sql, "t", keys); });
    };
    CHECK(mentions(verdict("SELECT sum(n) FROM t GROUP BY a", {"a", "b"}), "lacks the key \"b\""));
    CHECK(mentions(verdict("SELECT n FROM t ORDER BY a", {"a"}), "ORDER BY"));
    CHECK(mentions(verdict("SELECT sum(n) FROM t GROUP BY a", {}), "needs keys"));
    CHECK(verdict("SELECT n FROM t", {}).sqlstate() == "none");
    CHECK(verdict("SELECT n FROM t", {"c"}).sqlstate() == "42703");
    CHECK(verdict("CREATE TABLE u AS SELECT n FROM t", {"a"}).sqlstate() == "42P10");
}

}  // namespace sortie::testing
