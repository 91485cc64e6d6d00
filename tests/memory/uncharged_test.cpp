// The limit holds only if all that grows with the input is charged. Each workload here runs at two sizes,
// and the heap that the budget does not know of must be about the same at both.

#include <fmt/format.h>

#include "tests/memory/heap_meter.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/listed.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {
namespace {

constexpr int kGrowth = 6;
constexpr std::ptrdiff_t kSlack = 96 << 10;

/// Given a size, does what is not to be measured, and returns what is.
using Workload = std::function<std::function<void()>(Connection&, int size)>;

std::ptrdiff_t growth_of(const Workload& workload, int size) {
    const auto measure = [&](int measured_size) {
        Database database(Options{.memory_limit = 16 << 20, .threads = 1});
        Connection connection = database.connect();
        return most_uncharged_bytes(database, workload(connection, measured_size));
    };
    return measure(size * kGrowth) - measure(size);
}

Workload running(const std::function<std::string(int)>& script) {
    return [script](Connection& connection, int size) {
        return [&connection, sql = script(size)] { connection.execute(sql); };
    };
}

}  // namespace

TEST_CASE("the meter sees memory that grows outside the budget") {
    const Workload hoarding = [](Connection& connection, int rows) {
        connection.create_function(
            "hoard", [kept = std::make_shared<std::vector<std::string>>()](const std::string& text) {
                return kept->emplace_back(text).size();
            });
        return [&connection, rows] {
            connection.execute("SELECT hoard(md5(i::text)) FROM generate_series(1, $1) g(i)", rows);
        };
    };
    CHECK(growth_of(hoarding, 1000) > kSlack);
}

TEST_CASE("more rows take no more uncharged memory") {
    const std::string sql = GENERATE(
        as<std::string>(), "SELECT * FROM t ORDER BY s", "SELECT s, count(*), max(s) FROM t GROUP BY 1",
        "SELECT g, count(DISTINCT s), median(i), string_agg(s, '' ORDER BY s) FROM t GROUP BY 1",
        "SELECT count(*) FROM t a JOIN t b USING (s)",
        "SELECT rank() OVER (PARTITION BY g ORDER BY s), sum(i) OVER (ORDER BY i ROWS 9 PRECEDING) FROM t",
        "SELECT median(i) OVER (ORDER BY s), mode(g) OVER (ORDER BY s ROWS 999 PRECEDING) FROM t",
        "SELECT count(*) FROM t a ASOF JOIN t b ON a.g = b.g AND a.s > b.s JOIN t c ON a.i BETWEEN c.i AND "
        "c.i + 1",
        "SELECT g, s COLLATE \"en-x-icu\", count(*), generate_series(1, 2) FROM t GROUP BY ROLLUP (1, 2) "
        "ORDER BY 2",
        "WITH RECURSIVE r(n) AS (SELECT i FROM t UNION SELECT n / 2 FROM r) SELECT count(*) FROM r",
        "WITH w AS MATERIALIZED (TABLE t) SELECT s FROM w WHERE i IN (SELECT i + 1 FROM w) EXCEPT SELECT s "
        "FROM t",
        "CREATE INDEX ON t (s); UPDATE t SET s = s || 'x' WHERE g < 200; DELETE FROM t WHERE g < 500",
        "ANALYZE; VACUUM; CHECK DATABASE",
        "COPY t TO {0} CSV HEADER; COPY t FROM {0} CSV HEADER; SELECT max(s) FROM {0}");
    const Scratch scratch;
    const Workload workload = [&](Connection& connection, int rows) {
        connection.execute(
            "CREATE TABLE t AS SELECT i, i % 1000 AS g, md5(i::text) AS s FROM generate_series(1, $1) g(i)",
            rows);
        connection.execute("SET work_mem = '256kB'");
        return [&] { connection.execute(fmt::format(fmt::runtime(sql), "'" + scratch / "t.csv" + "'")); };
    };
    INFO(sql);
    CHECK(growth_of(workload, 8000) < kSlack);
}

TEST_CASE("more tables and views take no more uncharged memory") {
    const std::string definition =
        GENERATE(std::string("CREATE TABLE t{0} AS SELECT i, md5(i::text) FROM generate_series(1, 70) g(i);"
                             "CREATE INDEX ON t{0} (i)"),
                 "CREATE VIEW v{0} AS SELECT '" + std::string(2000, 'x') + "' AS a");
    CHECK(growth_of(running([&](int count) { return listed(count, definition, ";"); }), 60) < kSlack);
}

// A table has at most 1,600 columns, so a little for each is bounded.
TEST_CASE("a column takes little uncharged memory") {
    constexpr int kColumns = 100;
    constexpr std::ptrdiff_t kBytesPerColumn = 1024;
    const auto script = [](int columns) {
        return "CREATE TABLE t AS SELECT " + listed(columns, "(i + {0})::text AS c{0}") +
               " FROM generate_series(1, 200) g(i); SELECT * FROM t ORDER BY c1";
    };
    CHECK(growth_of(running(script), kColumns) < (kGrowth - 1) * kColumns * kBytesPerColumn);
}

TEST_CASE("longer statements take no more uncharged memory") {
    const auto arms = [](int count) { return listed(count, "SELECT {0}", " UNION ALL "); };
    const auto rows = [](int count) { return "VALUES " + listed(count, "({0}, 'name {0}')"); };
    CHECK(growth_of(running(arms), 200) < kSlack);
    CHECK(growth_of(running(rows), 500) < kSlack);
}

TEST_CASE("longer values take no more uncharged memory") {
    const auto script = [](int bytes) {
        return fmt::format(
            "CREATE TABLE t AS SELECT repeat('x', i) AS s FROM generate_series({0}, {0}) g(i);"
            "SELECT length((SELECT max(s) FROM t)); UPDATE t SET s = upper(s)",
            bytes);
    };
    CHECK(growth_of(running(script), 100000) < kSlack);
}

TEST_CASE("more prepared statements take no more uncharged memory") {
    const Workload preparing = [](Connection& connection, int count) {
        connection.execute("CREATE TABLE t (i int, s text)");
        return
            [&connection, count,
             statements = std::vector<std::optional<Statement>>(static_cast<std::size_t>(count))]() mutable {
                for (std::optional<Statement>& statement : statements)
                    (statement = connection.prepare("SELECT s, count(*) FROM t WHERE i > $1 GROUP BY 1"))
                        ->execute(count);
            };
    };
    CHECK(growth_of(preparing, 400) < kSlack);
}

TEST_CASE("a longer transaction takes no more uncharged memory") {
    CHECK(growth_of(running([](int statements) {
                        return "BEGIN; CREATE TABLE t (i int PRIMARY KEY);" +
                               listed(statements,
                                      "INSERT INTO t VALUES ({0}); UPDATE t SET i = -i WHERE i = {0}", ";");
                    }),
                    300) < kSlack);
}

}  // namespace sortie::testing
