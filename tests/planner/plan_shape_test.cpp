// Queries that would be slow without some rewrite or index. Each is judged by how many rows its plan handles.
#include <fmt/format.h>

#include <regex>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"

namespace sortie::testing {
namespace {

constexpr double kParts = 30000;

Connection& parts_and_sales() {
    static Connection connection = [] {
        Connection made = Database().connect();
        made.execute(R"(
            CREATE TABLE part (id int PRIMARY KEY, code int, shelf int, name text, weight int);
            INSERT INTO part SELECT i, 500000 - i * 3, i % 4, md5(i::text), nullif(i % 5000, 7) FROM generate_series(1, 30000) g(i);
            CREATE INDEX ON part (code);
            CREATE INDEX ON part (shelf, id DESC);
            CREATE INDEX ON part (name);
            CREATE INDEX ON part (weight);
            CREATE TABLE sale AS
            SELECT i AS id, i % 3000 + 1 AS part, i % 7 AS store, i % 50 AS city, i % 50 / 10 AS land, nullif(i % 97, 0) AS n,
                   (i % 1000 * 0.01)::numeric(6, 2) AS price
            FROM generate_series(1, 30000) g(i);
            CREATE TABLE store AS SELECT i AS id, 'kind ' || i % 3 AS kind FROM generate_series(0, 6) g(i);
            ANALYZE; SET threads = 1)");
        return made;
    }();
    return connection;
}

std::string plan_of(const std::string& query, const std::string& how = "(COSTS off)") {
    std::string plan;
    for (const std::string& line : rows_of(parts_and_sales(), fmt::format("EXPLAIN {} {}", how, query)))
        plan += line + "\n";
    return plan;
}

/// The most rows that any node gave, in all its runs, and the most runs.
std::pair<double, double> work_of(const std::string& query) {
    static const std::regex figures(R"(actual rows=(\d+) width=\d+ loops=(\d+))");
    const std::string plan = plan_of(query, "(ANALYZE, TIMING off)");
    double rows = 0;
    double runs = 0;
    for (std::sregex_iterator found(plan.begin(), plan.end(), figures), end; found != end; ++found) {
        runs = std::max(runs, std::stod((*found)[2]));
        rows = std::max(rows, std::stod((*found)[1]) * std::stod((*found)[2]));
    }
    REQUIRE(runs > 0);  // or any bound would hold
    return {rows, runs};
}

bool has(const std::string& plan, const std::string& text) { return plan.find(text) != std::string::npos; }

}  // namespace

TEST_CASE("an index serves queries that need a few rows") {
    const std::string query = GENERATE(
        "SELECT * FROM part WHERE id IN (5, 77, NULL, 5)",
        "SELECT * FROM part WHERE id = ANY ('{9, 3}') ORDER BY id DESC",
        "SELECT * FROM part WHERE id = ANY (ARRAY(SELECT i * 99 FROM generate_series(1, 9) g(i)))",
        "SELECT * FROM part WHERE id = 5 OR code = 499700 OR name LIKE 'abc%'",
        "SELECT min(id), max(id), max(code) FROM part", "SELECT max(id) FROM part WHERE shelf = 2",
        "SELECT max(weight) FROM part", "SELECT * FROM part WHERE weight IS NULL",
        "SELECT * FROM part WHERE starts_with(name, 'abc')",
        "SELECT * FROM part WHERE shelf > 2 OR shelf = 2 AND id < 900 ORDER BY shelf, id DESC LIMIT 3",
        "SELECT (SELECT name FROM part q WHERE q.id = p.weight) FROM part p WHERE id = 5",
        "SELECT (SELECT min(id) FROM part WHERE id > s.id * 4) FROM store s",
        "SELECT * FROM part WHERE id IN (SELECT id FROM part ORDER BY code LIMIT 5)",
        "SELECT * FROM store s JOIN part p ON p.id BETWEEN s.id * 9 AND s.id * 9 + 2",
        "SELECT * FROM part p LEFT JOIN part q ON q.id = p.weight ORDER BY p.id LIMIT 3",
        "SELECT * FROM part q JOIN part p ON q.id = p.weight ORDER BY p.code DESC LIMIT 3",
        "SELECT * FROM part p JOIN part q ON q.weight = p.weight ORDER BY p.id, q.id LIMIT 3",
        "SELECT * FROM (SELECT id FROM part UNION ALL SELECT code FROM part) u ORDER BY 1 LIMIT 3 OFFSET 2",
        "SELECT * FROM part p JOIN (SELECT weight, count(*) FROM part GROUP BY 1) g ON g.weight = p.id WHERE "
        "p.id = 77",
        "UPDATE part SET shelf = shelf WHERE id IN (5, 77) OR code = 499700",
        "DELETE FROM part WHERE id = ANY ('{-1, -2}')");
    const std::string plan = plan_of(query);
    INFO(plan);
    CHECK(!has(plan, "Seq Scan on part"));
    CHECK(work_of(query).first < kParts / 100);
}

TEST_CASE("an index serves parameters as it does constants") {
    Connection& connection = parts_and_sales();
    const auto check = [&](const std::string& query, int expected, const auto&... values) {
        std::string plan;
        for (const auto& row : connection.query("EXPLAIN " + query, values...))
            plan += row.template get<std::string>(0);
        INFO(plan);
        CHECK(!has(plan, "Seq Scan"));
        CHECK(connection.query(query, values...).template value<int>() == expected);
    };
    check("SELECT count(*) FROM part WHERE id IN ($1, $2, $3)", 2, 5, 77, 5);
    check("SELECT count(*) FROM part WHERE id = ANY ($1::int[])", 2, "{5, NULL, 77, 5}");
    check("SELECT count(*) FROM part WHERE name LIKE $1", 1, "c4ca4238_0%");
    check("SELECT count(*) FROM part WHERE id = $1 OR code = $2", 1, 1, 499997);
    check("SELECT max(id) FROM part WHERE id < $1", 98, 99);
}

TEST_CASE("joins and subqueries neither compare all pairs nor run for each row") {
    const std::string query = GENERATE(
        "SELECT count(*) FROM sale a, sale b WHERE (a.id = b.id AND a.n < 4) OR (a.id = b.id AND b.n > 90)",
        "SELECT count(*) FROM sale a JOIN sale b ON a.id = b.id OR a.id + 1 = b.id",
        "SELECT count(b.n) FROM sale a LEFT JOIN sale b ON a.id = b.id OR a.id + 1 = b.id",
        "SELECT count(*) FROM sale a WHERE NOT EXISTS (SELECT FROM sale b WHERE a.id = b.part OR a.id + 1 = "
        "b.part)",
        "SELECT count(*) FROM sale a JOIN sale b ON NOT (a.id <> b.id OR a.n > b.n)",
        "SELECT count(*) FROM sale a JOIN part b ON a.id = b.weight OR b.weight IS NULL AND a.id IS NULL",
        "SELECT count(*) FROM sale s WHERE EXISTS (SELECT FROM sale a, sale b WHERE a.id = s.id AND b.id = "
        "s.part)",
        "SELECT count(*) FROM sale a WHERE id > 2 OR EXISTS (SELECT FROM sale b WHERE b.id * a.id = -a.n)",
        "SELECT count(DISTINCT a.n) FROM sale a JOIN sale b USING (store) JOIN sale c USING (store)",
        "SELECT count(*) FROM sale WHERE (part, n) NOT IN (SELECT id, n FROM sale)",
        "SELECT sum(CASE WHEN n > 0 THEN (100 / n IN (SELECT id FROM sale))::int END) FROM sale",
        "SELECT sum((SELECT n FROM sale b WHERE b.part = a.part ORDER BY id LIMIT 1 OFFSET 1)) FROM sale a",
        "SELECT sum((SELECT count(*) FROM (SELECT n FROM sale WHERE part = a.part UNION SELECT id FROM "
        "store) u)) FROM sale a",
        "SELECT sum((SELECT max(r) FROM (SELECT rank() OVER (ORDER BY n) r FROM sale WHERE part = a.part) "
        "w)) FROM sale a",
        "SELECT count(*) FROM sale a WHERE EXISTS (SELECT FROM store s WHERE s.id = a.store AND NOT EXISTS "
        "(SELECT FROM sale b WHERE b.part = a.part AND b.store = s.id + 1))");
    const std::string plan = plan_of(query);
    INFO(plan);
    CHECK(has(plan, "Hash Cond"));
    const auto [rows, runs] = work_of(query);
    CHECK(rows <= 5 * kParts);
    CHECK(runs == 1);
}

TEST_CASE("one inequality is tested against each key's extremes") {
    CHECK(has(plan_of("SELECT count(*) FROM sale a WHERE NOT EXISTS (SELECT FROM sale b WHERE b.store = "
                      "a.store AND b.id > a.id)"),
              "max(id) >"));
    CHECK(has(
        plan_of(
            "SELECT count(*) FROM sale a WHERE EXISTS (SELECT FROM sale b WHERE b.id < a.n GROUP BY city)"),
        "min(id) <"));
    CHECK(has(plan_of("SELECT count(*) FROM sale WHERE id <= ALL (SELECT n FROM sale)"), "min(n)"));
}

TEST_CASE("conditions reach every table that they say something about") {
    CHECK(has(plan_of("SELECT count(*) FROM sale s, store t WHERE s.store = t.id AND (n = 1 AND kind = 'a' "
                      "OR n = 2 AND kind = 'b')"),
              "Filter: (n IN (1, 2))"));
    CHECK(has(plan_of("SELECT count(*) FROM sale a LEFT JOIN sale b ON b.part = a.id WHERE a.id < 9"),
              "Filter: (part < 9)"));
    CHECK(!has(
        plan_of("SELECT count(*) FROM sale s LEFT JOIN store t ON s.store = t.id JOIN part p ON p.id = t.id"),
        "Left"));
    CHECK(!has(plan_of("SELECT s.n FROM sale s LEFT JOIN part p ON p.id = s.part"), "Join"));
    CHECK(work_of("WITH w AS (SELECT part, city, sum(n) FROM sale GROUP BY 1, 2) "
                  "SELECT * FROM w a JOIN w b USING (part) WHERE a.city = 1 AND b.city = 2")
              .first < kParts / 10);
}

TEST_CASE("a join's keys thin out the scans below other nodes") {
    CHECK(
        work_of(
            "SELECT * FROM (SELECT part, sum(n) FROM sale GROUP BY 1) g JOIN store t ON g.part = t.id * 400")
            .first < 200);
    CHECK(work_of("SELECT * FROM (SELECT price, max(n) FROM sale GROUP BY 1) g JOIN store t ON g.price = "
                  "t.id * 0.5")
              .first < kParts / 10);
}

TEST_CASE("many groups are read in an index's order, and few are hashed") {
    CHECK(has(plan_of("SELECT code, sum(weight) FROM part GROUP BY 1"), "GroupAggregate"));
    CHECK(has(plan_of("SELECT shelf, sum(weight) FROM part GROUP BY 1"), "HashAggregate"));
}

TEST_CASE("a large table is aggregated before it is joined") {
    const std::string query =
        "SELECT kind, count(*), sum(price * n), min(n) FROM sale s JOIN store t ON t.id = s.store GROUP BY 1";
    CHECK(Explained(parts_and_sales(), query).figure("Hash Join", "Actual Rows") == 7);
}

TEST_CASE("estimates know that one column determines another, and what an expression makes of a column") {
    const auto check = [](const std::string& node, const std::string& query) {
        CAPTURE(query);
        const Explained plan(parts_and_sales(), query);
        CHECK(plan.figure(node, "Plan Rows") == Approx(plan.figure(node, "Actual Rows")).epsilon(0.35));
    };
    check("Seq Scan", "SELECT * FROM sale WHERE city = 12 AND land = 1");
    check("Aggregate", "SELECT DISTINCT city, land FROM sale");
    check("Hash Join", "SELECT * FROM sale s JOIN store t ON t.id = s.store WHERE s.city / 10 = 2");
    check("Hash Join", "SELECT * FROM sale a JOIN sale b ON a.id = b.id AND a.part = b.part");
}

TEST_CASE("a sketch counts the values of a skewed column, which a sample cannot") {
    Connection connection = Database().connect();
    connection.execute(
        "CREATE TABLE t AS SELECT CASE WHEN i % 5 = 0 THEN i ELSE -(i % 1000) END AS k FROM "
        "generate_series(1, 300000) g(i)");
    CHECK(Explained(connection, "SELECT DISTINCT k FROM t").figure("Aggregate", "Plan Rows") ==
          Approx(60800).epsilon(0.06));
}

}  // namespace sortie::testing
