// Whatever the planner chooses, and however little memory there is, the rows are the same.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

using sortie::testing::Explained;
using sortie::testing::rows_of;

namespace {

/// `skew` has one group of half the rows, and `lone` a group for each.
sortie::Connection connect_to_groups(int rows, int padding) {
    sortie::Connection connection = sortie::Database().connect();
    connection.execute(fmt::format(R"(
        CREATE TABLE t AS
        SELECT i AS id, i / 97 AS day, nullif(h % 7, 3) AS few, CASE WHEN h % 2 = 0 THEN 0 ELSE h % 501 END AS skew,
               h AS lone, nullif(h % 1009, 5) / 4.0::float8 AS x, 'w' || h % 37 AS word, repeat('p', {}) || h % 11 AS pad
        FROM (SELECT i, i::bigint * 48271 % 1000003 AS h FROM generate_series(1, {}) AS g(i)) AS s;
        CREATE INDEX by_day ON t (day);
        CREATE INDEX by_few ON t (few DESC, x NULLS FIRST);
        ANALYZE)",
                                   padding, rows));
    return connection;
}

template <class... Texts>
std::string one_of(std::mt19937& random, Texts... texts) {
    return std::array<std::string, sizeof...(Texts)>{texts...}[random() % sizeof...(Texts)];
}

/// Its rows are determined, and if it ends in ORDER BY so is their order.
std::string random_grouping_query(std::mt19937& random, unsigned kind) {
    const std::string group = one_of(random, "day", "few", "skew", "lone", "word", "day, few", "pad, few");
    const std::string where = one_of(random, "", "", "WHERE few = 2", "WHERE day > 5", "WHERE x < 100");
    const std::string order = one_of(random, "x, id", "word DESC, id", "id DESC", "x DESC NULLS LAST, lone");
    const auto call = [&] {
        return one_of(random, "count(*)", "max(pad)", "sum(x)", "count(DISTINCT word)", "median(x)",
                      "md5(string_agg(pad || id, ',' ORDER BY " + order + "))",
                      "percentile_disc(ARRAY[0, 0.3, 1]) WITHIN GROUP (ORDER BY word DESC)",
                      "mode() WITHIN GROUP (ORDER BY x)", "array_agg(DISTINCT few) FILTER (WHERE x > 9)");
    };
    const std::string window = one_of(random, "rank() OVER w", "lag(pad, 2) OVER w", "ntile(3) OVER w",
                                      "min(x) OVER (w ROWS 5 PRECEDING)");
    switch (kind % 6) {
        case 0:
            return fmt::format("SELECT {0}, {1}, median(x) FROM t {2} GROUP BY {0}", group, call(), where);
        case 1:
            return fmt::format("SELECT {0}, {1} FROM t {2} GROUP BY {0} ORDER BY {0}", group, call(), where);
        case 2:
            return fmt::format("SELECT id, {} FROM t {} WINDOW w AS (PARTITION BY {} ORDER BY {})", window,
                               where, group, order);
        case 3:
            return fmt::format(
                "SELECT id, r FROM (SELECT id, {}() OVER (PARTITION BY {} ORDER BY {}) AS r FROM t {}) AS w "
                "WHERE r <= 3",
                one_of(random, "rank", "dense_rank"), group, one_of(random, "x", "word DESC", order), where);
        case 4:
            return fmt::format("SELECT DISTINCT ON ({0}) id, pad FROM t {1} ORDER BY {0}, {2}", group, where,
                               order);
        default:
            return fmt::format("SELECT id, pad FROM t {} ORDER BY {}, {} {}", where, group, order,
                               one_of(random, "", "LIMIT 150"));
    }
}

void check_same_rows(sortie::Connection& connection, const std::string& query,
                     const std::vector<std::string>& choices) {
    const auto answer = [&](const std::string& settings) {
        connection.execute("RESET ALL; " + settings);
        std::vector<std::string> rows = rows_of(connection, query);
        if (query.find(')', query.rfind("ORDER BY")) != std::string::npos ||
            query.find("ORDER BY") == std::string::npos) {
            std::ranges::sort(rows);
        }
        return rows;
    };
    const std::vector<std::string> expected =
        answer("SET threads = 1; SET enable_indexscan = off; SET enable_hashagg = off");
    CAPTURE(query);
    REQUIRE(!expected.empty());
    for (const std::string& settings : choices) {
        CAPTURE(settings);
        REQUIRE((answer(settings) == expected));
    }
}

}  // namespace

TEST_CASE("each plan choice gives the same rows") {
    sortie::Connection connection = connect_to_groups(3000, 20);
    std::mt19937 random(1);
    for (unsigned i = 0; i < 60; ++i) {
        check_same_rows(connection, random_grouping_query(random, i),
                        {"", "SET enable_hashagg = off", "SET enable_incremental_sort = off",
                         "SET enable_indexscan = off", "SET work_mem = '64kB'",
                         "SET work_mem = '64kB'; SET row_estimate_scale = 1000; SET enable_hashagg = off"});
    }
}

TEST_CASE("hash partitions give the same rows, in memory and spilled", "[concurrent]") {
    sortie::Connection connection = connect_to_groups(24000, 200);
    connection.execute("SET threads = 2; SET work_mem = '4MB'");
    const std::string spilling = "SELECT skew, md5(string_agg(pad, '' ORDER BY lone)) FROM t GROUP BY skew";
    const Explained plan(connection, spilling);
    CHECK(plan.mentions("hash partitions"));
    CHECK(plan.figure("Sort", "Threads") == 2);
    CHECK(plan.figure("Sort", "Spilled Bytes") > 0);
    CHECK(plan.figure("Sort", "Peak Memory Bytes") <= 4 << 20);

    const std::vector<std::string> choices{"SET threads = 2", "SET threads = 1; SET work_mem = '2MB'",
                                           "SET threads = 2; SET work_mem = '4MB'"};
    check_same_rows(connection, spilling, choices);
    std::mt19937 random(2);
    for (unsigned i = 0; i < 16; ++i)
        check_same_rows(connection, random_grouping_query(random, i % 4), choices);
}

TEST_CASE("threads that share an index give the same rows in the same order", "[concurrent]") {
    sortie::Connection connection = connect_to_groups(20000, 1500);
    connection.execute("CREATE INDEX ON t (word, skew DESC); SET threads = 2");
    CHECK(Explained(connection, "SELECT * FROM t ORDER BY day, x").figure("Incremental Sort", "Threads") ==
          2);
    for (const char* query : {"SELECT id, pad FROM t ORDER BY day, x, id",
                              "SELECT id FROM t WHERE day > 9 AND x > 5 ORDER BY day, lone",
                              "SELECT day, median(x), count(DISTINCT word) FROM t GROUP BY day ORDER BY day",
                              "SELECT id, rank() OVER (PARTITION BY day ORDER BY x) FROM t",
                              "SELECT id, rank() OVER (ORDER BY day, x) FROM t"}) {
        check_same_rows(connection, query, {"SET threads = 2", "SET threads = 3; SET work_mem = '12MB'"});
    }
    // A huge group, and a stretch that ends among NULLs.
    connection.execute(
        "CREATE TABLE by_skew AS SELECT CASE WHEN id > 2000 THEN skew END AS k, id, pad FROM t ORDER BY 1 "
        "NULLS FIRST;"
        "DROP TABLE t; CREATE INDEX ON by_skew (k NULLS FIRST); ANALYZE; RESET ALL; SET threads = 2");
    const std::string query = "SELECT * FROM by_skew ORDER BY k NULLS FIRST, id";
    CHECK(Explained(connection, query).figure("Incremental Sort", "Threads") == 2);
    check_same_rows(connection, query, {"SET threads = 2", "SET threads = 2; SET work_mem = '8MB'"});
}

TEST_CASE("a filter on the first ranks spares the sort most rows, and loses none") {
    sortie::Connection connection = connect_to_groups(20000, 20);
    const auto ranked = [](const std::string& order, const std::string& from) {
        return fmt::format(
            "SELECT id FROM (SELECT id, rank() OVER (PARTITION BY word {}) AS r FROM {}) AS w WHERE r <= 3",
            order, from);
    };
    CHECK(Explained(connection, ranked("ORDER BY lone", "t")).figure("Sort", "Actual Rows") < 2000);
    for (const char* order :
         {"ORDER BY lone", "ORDER BY x DESC", "ORDER BY few NULLS FIRST, x", "ORDER BY pad", ""}) {
        const std::string query =
            ranked(order, *order != 0 ? "t" : "(SELECT * FROM t ORDER BY word, x OFFSET 0) AS s");
        CAPTURE(query);
        CHECK(rows_of(connection, query + " ORDER BY id") ==
              rows_of(connection, query + " + r * 0 ORDER BY id"));
    }
}

TEST_CASE("a group may be larger than memory, but one result may not") {
    sortie::Connection connection = sortie::Database(sortie::Options{.memory_limit = 8 << 20}).connect();
    const std::string from =
        " FROM (SELECT lpad(i::text, 1000) AS s FROM generate_series(1, 20000) AS g(i)) AS t";
    CHECK(
        connection.query("SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY s)::int" + from).value<int>() ==
        10000);
    CHECK(sortie::testing::state_of(connection, "SELECT string_agg(s, '' ORDER BY s)" + from) == "53200");
}

TEST_CASE("what is already in order is not sorted") {
    sortie::Connection connection = connect_to_groups(20000, 20);
    const auto plan = [&](const std::string& query) { return Explained(connection, query); };
    CHECK(!plan("SELECT * FROM t ORDER BY day").mentions("Sort Key"));
    CHECK(!plan("SELECT * FROM t ORDER BY day DESC").mentions("Sort Key"));
    CHECK(!plan("SELECT * FROM t WHERE few = 2 ORDER BY few, x NULLS FIRST LIMIT 5").mentions("Sort Key"));
    CHECK(!plan("SELECT d FROM (SELECT day AS d, count(*) FROM t WHERE x > 1 GROUP BY day) AS s ORDER BY d "
                "LIMIT 3")
               .mentions("Sort Key"));
    CHECK(plan("SELECT * FROM t ORDER BY day NULLS FIRST").mentions("Sort Key"));

    const Explained limited = plan("SELECT * FROM t ORDER BY day, x LIMIT 10");
    CHECK(limited.figure("Incremental Sort", "Actual Rows") < 200);
    CHECK(limited.figure("Index Scan", "Actual Rows") < 2000);
    CHECK(plan("SELECT * FROM t ORDER BY day, x").figure("Incremental Sort", "Blocks Allocated") <= 3);
}
