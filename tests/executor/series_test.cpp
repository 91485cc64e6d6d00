// The questions about order, on more rows than a page or a stretch holds. Each is asked twice: once so that
// its own operator answers, and once the slow way.

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {
namespace {

Connection connect_to_series() {
    Connection connection = Database({.threads = 3}).connect();
    connection.execute(R"(
        CREATE TABLE tick AS
        SELECT i AS id, nullif(i * 7 % 11, 3) AS k, 'key ' || i % 5 AS name, nullif(i / 2 + i * i % 5, 40) AS t,
               nullif(i * i % 97, 5) AS v
        FROM generate_series(1, 3000) g(i);
        CREATE TABLE span AS
        SELECT i AS id, i % 12 AS k, 'key ' || i % 6 AS name, i * i % 1499 AS lo,
               nullif(i * i % 1499 + CASE WHEN i % 50 = 0 THEN 700 ELSE i % 9 END, 4) AS hi
        FROM generate_series(1, 600) g(i))");
    return connection;
}

constexpr std::array kSeriesSettings{"RESET ALL", "SET work_mem = '64kB'", "SET force_parallel = on",
                                     "SET force_parallel = on; SET force_spill = on"};

void require_same_rows(Connection& connection, const std::string& query, const std::string& slow) {
    const auto digest_of = [&](const std::string& rows) {
        return rows_of(connection,
                       "SELECT count(*), md5(string_agg(concat(a, '|', b), ',' ORDER BY a, b)) FROM (" +
                           rows + ") q(a, b)");
    };
    const std::vector<std::string> expected = digest_of(slow);
    REQUIRE(!expected[0].starts_with("0|"));
    for (const char* settings : kSeriesSettings) {
        CAPTURE(query, settings);
        connection.execute(settings);
        CHECK(digest_of(query) == expected);
        connection.execute("RESET ALL");
    }
}

}  // namespace

TEST_CASE("a sweep finds the pairs that a loop does", "[concurrent]") {
    Connection connection = connect_to_series();
    const std::string condition =
        GENERATE("t >= lo AND t < hi", "t BETWEEN lo - 2 AND lo + 1", "t <= hi AND lo < t + v / 9",
                 "tick.name = span.name AND t > lo AND t <= hi");
    const std::string join =
        fmt::format("SELECT tick.id, span.id FROM tick {} JOIN span ON ", GENERATE("", "LEFT"));
    if (!condition.starts_with("tick.name"))
        CHECK(Explained(connection, join + condition).mentions("Range Join"));
    require_same_rows(connection, join + condition, join + "CASE WHEN " + condition + " THEN true END");
}

TEST_CASE("a sweep takes the two ends of a range, however the tests are ordered", "[concurrent]") {
    Connection connection = connect_to_series();
    using Case = std::pair<std::vector<std::string>, std::string>;
    auto [tests, bounds] =
        GENERATE(Case{{"t >= lo", "t <= lo + 3", "tick.id > span.id"}, "((lo <= t) AND ((lo + 3) >= t))"},
                 Case{{"t >= lo", "t < hi", "v < span.id"}, "((lo <= t) AND (hi >= t))"},
                 Case{{"t >= lo", "t < hi", "v > span.k"}, "((lo <= t) AND (hi >= t))"},
                 Case{{"v < hi", "lo < t", "tick.id < span.id"}, "((lo < t) AND (hi >= v))"},
                 Case{{"v < hi", "lo < t", "tick.id > span.id"}, "((lo < t) AND (hi >= v))"},
                 Case{{"lo <= t", "lo >= t - 3", "lo <= tick.id"}, "((lo >= (t - 3)) AND (lo <= t))"});
    const std::string join = "SELECT tick.id, span.id FROM tick LEFT JOIN span ON ";
    std::string condition;
    std::ranges::sort(tests);
    do {
        condition = fmt::format("{} AND {} AND {}", tests[0], tests[1], tests[2]);
        CAPTURE(condition);
        CHECK_THAT(rows_of(connection, "EXPLAIN " + join + condition).at(1),
                   Catch::Matchers::EndsWith("Range Cond: " + bounds));
    } while (std::ranges::next_permutation(tests).found);
    require_same_rows(connection, join + condition, join + "CASE WHEN " + condition + " THEN true END");
}

TEST_CASE("an as-of join finds the nearest row", "[concurrent]") {
    Connection connection = connect_to_series();
    const std::string keys = GENERATE("true", "tick.k = span.k", "tick.name = span.name AND tick.k = span.k");
    const std::string sign = GENERATE("<=", ">");
    const std::string on = fmt::format("{} AND t {} lo", keys, sign);
    const std::string query = "SELECT span.id, t FROM span ASOF LEFT JOIN tick ON " + on;
    const std::string lateral = fmt::format(
        "SELECT span.id, t FROM span LEFT JOIN LATERAL (SELECT t FROM tick WHERE {} ORDER BY t {} LIMIT 1) n "
        "ON true",
        on, sign == ">" ? "" : "DESC");
    CHECK(Explained(connection, query).mentions("As-Of Join"));
    CHECK(Explained(connection, lateral).mentions("As-Of Join"));
    require_same_rows(
        connection, query,
        fmt::format("SELECT span.id, {}(t) FROM span LEFT JOIN tick ON CASE WHEN {} THEN true END GROUP BY 1",
                    sign == ">" ? "min" : "max", on));
}

TEST_CASE("inputs that have the order of their keys are merged", "[concurrent]") {
    Connection connection = connect_to_series();
    const std::string query =
        "SELECT a.id, b.id FROM (SELECT * FROM tick ORDER BY t OFFSET 0) a JOIN (SELECT * FROM tick ORDER BY "
        "t OFFSET 0) b USING (t) ORDER BY a.t";
    CHECK(Explained(connection, query).mentions("Merge Join"));
    require_same_rows(connection, query, "SELECT a.id, b.id FROM tick a JOIN tick b USING (t)");
}

TEST_CASE("an aggregate over a moving frame is that of the frame's rows", "[concurrent]") {
    Connection connection = connect_to_series();
    const std::string call =
        GENERATE("median(b.v)", "mode() WITHIN GROUP (ORDER BY b.v)", "sum(DISTINCT b.v)");
    require_same_rows(connection,
                      fmt::format("SELECT id, {} OVER (ORDER BY id ROWS BETWEEN 70 PRECEDING AND 3 FOLLOWING "
                                  "EXCLUDE CURRENT ROW) FROM tick b",
                                  call),
                      fmt::format("SELECT a.id, {} FROM tick a JOIN tick b ON b.id BETWEEN a.id - 70 AND "
                                  "a.id + 3 AND b.id <> a.id GROUP BY 1",
                                  call));
}

TEST_CASE("of equal values that look different, a moving frame shows its own first", "[concurrent]") {
    Connection connection = connect_to_series();
    connection.execute("CREATE TABLE price AS SELECT id, round(v % 23, id % 7) AS n FROM tick");
    const std::string aggregate = GENERATE("array_agg", "sum");
    require_same_rows(
        connection,
        fmt::format("SELECT id, {}(DISTINCT n) OVER (ORDER BY id ROWS BETWEEN 20 PRECEDING AND 3 FOLLOWING "
                    "EXCLUDE CURRENT ROW) FROM price",
                    aggregate),
        fmt::format("SELECT id, {}(n ORDER BY n) FROM (SELECT DISTINCT ON (a.id, b.n) a.id, b.n FROM price a "
                    "JOIN price b ON b.id BETWEEN a.id - 20 AND a.id + 3 AND b.id <> a.id "
                    "ORDER BY a.id, b.n, b.id) firsts GROUP BY id",
                    aggregate));
}

TEST_CASE("groups that are found by the numbers of their keys are those that sorting finds", "[concurrent]") {
    Connection connection = connect_to_series();
    // The range of each key keeps growing, until there are too many texts.
    connection.execute(R"(
        CREATE TABLE wide AS
        SELECT nullif(i * 7 % (90 + i / 500) - i / 900, 3) AS n, nullif('w' || i % 9 + i / 300, 'w4') AS word
        FROM generate_series(1, 50000) g(i);
        VACUUM)");
    const std::string query = "SELECT concat(n, '|', word), count(*) FROM wide GROUP BY n, word";
    require_same_rows(connection, query, "SELECT concat(n, '|', word), count(*) FROM wide GROUP BY 1");
}

TEST_CASE("a question about order that would never end can be stopped", "[concurrent]") {
    Connection connection = connect_to_series();
    connection.execute("SET statement_timeout = '30ms'");
    const std::string query = GENERATE(
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
        "WITH RECURSIVE r(n) AS (SELECT 1::bigint UNION SELECT n + 1 FROM r) SELECT count(*) FROM r",
        "SELECT count(*) FROM (SELECT generate_series(1, id * 1e12::bigint) FROM tick) s",
        "SELECT count(*) FROM tick, LATERAL (SELECT random() FROM generate_series(id, 1e12::bigint)) s",
        "SELECT count(*) FROM tick, generate_series(1, 1e12::bigint) g(i) WHERE i BETWEEN t AND t + 1",
        "SELECT count(*) FROM generate_series(1, 1e12::bigint) g(i) GROUP BY ROLLUP (i % 2)");
    CHECK(state_of(connection, query) == "57014");
}

}  // namespace sortie::testing
