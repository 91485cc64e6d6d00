// Long lists and large values finish inside a small memory limit, and long work notices a timeout.

#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/listed.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {
namespace {

struct SmallLimit {
    SmallLimit() {
        connection.execute("CREATE TABLE t AS SELECT i, i % 1000 AS g FROM generate_series(1, 3000) AS g(i)");
    }

    std::string answer(const std::string& query) { return rows_of(connection, query).at(0); }

    Database database{Options{.memory_limit = 16 << 20}};
    Connection connection = database.connect();
};

TEST_CASE_METHOD(SmallLimit, "long lists fit a small limit") {
    CHECK(answer("SELECT sum(CASE " + listed(3000, "WHEN i = {0} THEN 2 * {0}", " ") + " END) FROM t") ==
          "8997000");
    CHECK(answer("SELECT count(*) FROM t WHERE (g, i) IN (" + listed(2000, "({0}, {0})") + ")") == "999");
    CHECK(answer("SELECT count(*) FROM t WHERE i IN (" + listed(2000, "g + 1000 + {0}") + ")") == "2000");
    CHECK(answer("SELECT count(*) FROM t WHERE i = ANY (ARRAY[" + listed(2500, "{0}") + "])") == "2499");
    CHECK(answer("SELECT max(greatest(" + listed(2000, "i + {0}") + ")) FROM t") == "4999");
    CHECK(answer("SELECT count(coalesce(" + listed(2000, "nullif(g * 0, {0} / 1999)") + ")) FROM t") ==
          "3000");

    connection.execute("CREATE TABLE v (a int, b text, c int)");
    connection.execute("INSERT INTO v VALUES " + listed(20000, "({0}, 'name{0}', -{0})"));
    CHECK(answer("SELECT count(*), sum(a + c), max(b) FROM v") == "20000|0|name9999");
}

TEST_CASE_METHOD(SmallLimit, "a text is freed once it has been looked at") {
    CHECK(answer("SELECT " + listed(40, "octet_length(repeat('x', 2000000 + i + {0}))", " + ") +
                 " FROM t WHERE i = 1") == "80000820");
    CHECK(answer("SELECT " +
                 listed(40, "octet_length((SELECT repeat('x', 2000000 + {0}) FROM t WHERE i = 1))", " + ")) ==
          "80000780");
}

TEST_CASE_METHOD(SmallLimit, "the values of subqueries count against the limit") {
    // Volatile, so each must be kept for the second row.
    const std::string kept = "octet_length((SELECT repeat('x', 2000000 + random(0, 0))))";
    CHECK(state_of(connection, "SELECT " + listed(40, kept, " + ") + " FROM t WHERE i < 3") == "53200");
    CHECK(answer("SELECT " + listed(2, kept, " + ") + " FROM t WHERE i < 3") == "4000000");
}

TEST_CASE_METHOD(SmallLimit, "values may turn wide late in a stream") {
    const std::string wide = "repeat('x', CASE WHEN i > 2500 THEN 100000 ELSE 1 END) || i";
    CHECK(answer("SELECT count(*), sum(octet_length(s)) FROM (SELECT " + wide +
                 " AS s FROM t OFFSET 0) AS q") == "3000|50013393");
    CHECK(answer("SELECT count(*), sum(i) FROM t WHERE i % 2 = 0 AND " + wide + " > 'xx'") == "250|687750");
    CHECK(answer("SELECT sum(octet_length(f)) FROM (SELECT first_value(repeat('x', CASE WHEN i = 2000 THEN "
                 "100000 ELSE 1 "
                 "END)) OVER (PARTITION BY i >= 2000 ORDER BY i) AS f FROM t) AS q") == "100101999");
    // One value that is refused before any of it is made.
    CHECK(answer("SELECT sum(octet_length(upper(s))) FROM (SELECT repeat('x', CASE WHEN i = 50 THEN 1200000 "
                 "ELSE 1 END) "
                 "AS s FROM t WHERE i <= 100 OFFSET 0) AS q") == "1200099");
}

TEST_CASE_METHOD(SmallLimit, "a plan counts against the limit") {
    const std::string arm = "SELECT i FROM t WHERE i = {0}";
    CHECK(answer("SELECT count(*) FROM (" + listed(1000, arm, " UNION ALL ") + ") AS q") == "999");
    CHECK(state_of(connection, listed(50000, arm, " UNION ALL ")) == "53200");
    // The condition is copied into every arm.
    CHECK(state_of(connection, "SELECT * FROM (" + listed(500, arm, " UNION ALL ") + ") AS q WHERE " +
                                   listed(1000, "i + {0} = 0", " OR ")) == "53200");

    connection.execute("CREATE TABLE w AS SELECT " + listed(1000, "1 AS c{0}"));
    std::vector<Result> kept;
    CHECK(error_of([&] {
              while (kept.size() < 1000) kept.emplace_back(connection.query("SELECT * FROM w")).finish();
          }).sqlstate() == "53200");
}

TEST_CASE_METHOD(SmallLimit, "merging a subquery into its reader does not multiply expressions") {
    const std::string view = "(SELECT CASE " + listed(500, "WHEN i = {0} THEN 1000 / i", " ") +
                             " END AS x FROM t WHERE i < 3) AS v";
    CHECK(answer("SELECT sum(x) FROM " + view + " WHERE " + listed(501, "x = {0}", " OR ")) == "500");

    std::string doubled = "SELECT i::bigint AS x, g FROM t WHERE i = 1";
    for (int level = 0; level < 30; ++level)
        doubled.insert(0, "SELECT x + x AS x, g FROM (").append(") AS d");
    CHECK(answer("SELECT x FROM (" + doubled + ") AS d JOIN t USING (g) LIMIT 1") == "1073741824");
    CHECK(answer("SELECT (SELECT x + g FROM (" + doubled + ") AS d) FROM t LIMIT 1") == "1073741825");
    CHECK(answer("SELECT (SELECT x + t.g FROM (" + doubled + ") AS d) FROM t WHERE i = 2") == "1073741826");
}

// Each would otherwise run for minutes, or fail with another error.
TEST_CASE("long work notices a timeout") {
    Database database(Options{.memory_limit = 512 << 20});
    Connection connection = database.connect();
    connection.execute("SET statement_timeout = 20");
    const std::string statement = GENERATE(
        as<std::string>{}, "SELECT repeat('a', 2000000) LIKE '%' || repeat('a', 100000) || 'b'",
        "SELECT md5(s) FROM (SELECT repeat('a', 4000000) AS s) AS a, generate_series(1, 1000)",
        "SELECT ltrim(repeat('a', 4000000), repeat('b', 4000000) || 'a')",
        "SELECT translate(repeat('a', 4000000), repeat('b', 4000000), '')",
        "SELECT string_to_array(repeat('a', 100000), NULL) && string_to_array(repeat('b', 100000), NULL)",
        "SELECT '" + std::string(1000000, 'a') + "' LIKE '%" + std::string(100000, 'a') + "b'",
        listed(100000, "SELECT {0}", " UNION ALL ") + " the end is a syntax error");
    CHECK(state_of(connection, statement) == "57014");
}

}  // namespace
}  // namespace sortie::testing
