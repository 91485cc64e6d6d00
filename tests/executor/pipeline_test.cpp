// What parallel pipelines promise: order, early stops, the first error, and the host's own thread.

#include <fmt/format.h>

#include <filesystem>
#include <set>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

using sortie::testing::error_of;
using sortie::testing::Explained;
using sortie::testing::mentions;
using sortie::testing::rows_of;

namespace {

constexpr int kPipedRows = 40000;

/// About 9 MB, in the order of its ids.
sortie::Connection connect_to_piped(const sortie::Options& options = {.threads = 3}) {
    sortie::Connection connection = sortie::Database(options).connect();
    connection.execute(
        fmt::format("CREATE TABLE t AS SELECT i AS id, i % 7 AS few, repeat('p', 200) AS pad "
                    "FROM generate_series(1, {}) AS g(i)",
                    kPipedRows));
    return connection;
}

std::ptrdiff_t running_threads() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

}  // namespace

TEST_CASE("workers keep the order of a scan and of a sorted subquery", "[concurrent]") {
    sortie::Connection connection = connect_to_piped();
    connection.execute(
        GENERATE("RESET ALL", "SET force_parallel = on", "SET force_parallel = on; SET work_mem = '1MB'"));
    const bool is_sorted = GENERATE(false, true);
    const std::string rows =
        fmt::format("SELECT id + 0 AS n FROM {} WHERE few <> 3",
                    is_sorted ? "(SELECT * FROM t ORDER BY -id, pad OFFSET 0) AS s" : "t");
    std::vector<std::string> expected;
    std::string lines;
    for (int i = 1; i <= kPipedRows; ++i) {
        const int id = is_sorted ? kPipedRows + 1 - i : i;
        if (id % 7 != 3) lines += expected.emplace_back(std::to_string(id)) + "\n";
    }
    CHECK(Explained(connection, rows).figure("Seq Scan", "Workers Used") == 3);

    CHECK((rows_of(connection, rows) == expected));
    connection.execute("CREATE TABLE copied AS " + rows);
    CHECK((rows_of(connection, "TABLE copied") == expected));
    CHECK((rows_of(connection, "WITH w AS (" + rows +
                                   ") SELECT n FROM w WHERE n <= (SELECT max(n) FROM w)") == expected));
    CHECK(
        (rows_of(connection, "SELECT string_agg(n || e'\\n', '') FROM (" + rows + ") AS q").at(0) == lines));
    std::string exported;
    connection.on_copy_output([&](std::string_view text) { exported += text; });
    connection.execute("COPY (" + rows + ") TO STDOUT");
    CHECK((exported == lines));
}

TEST_CASE("an error is that of the first row to fail, if the reader gets that far", "[concurrent]") {
    sortie::Connection connection = connect_to_piped();
    const std::string failing = "(CASE WHEN id < 20000 THEN '' ELSE 'x' END || id)::int";
    for (const std::string& query : {"SELECT " + failing + " FROM t", "SELECT sum(" + failing + ") FROM t",
                                     "SELECT id FROM t ORDER BY " + failing}) {
        CAPTURE(query);
        CHECK(mentions(error_of([&] { rows_of(connection, query); }), "\"x20000\""));
    }
    CHECK(rows_of(connection, "SELECT id FROM t WHERE " + failing + " > 0 LIMIT 19000").size() == 19000);
}

TEST_CASE("a LIMIT stops the workers early", "[concurrent]") {
    sortie::Connection connection = connect_to_piped();
    const Explained first(connection, "SELECT id FROM t WHERE few = 1 LIMIT 5");
    CHECK(first.figure("Seq Scan", "Actual Rows") < 200);
    const Explained more(connection, "SELECT id FROM t WHERE few = 1 LIMIT 500");
    CHECK(more.figure("Seq Scan", "Actual Rows") < 2000);
    CHECK(rows_of(connection,
                  "SELECT i FROM generate_series(1, 1e15::bigint) AS g(i) WHERE i % 100000 = 0 LIMIT 2")
              .back() == "200000");
}

TEST_CASE("small queries wake no thread") {
    const std::ptrdiff_t before = running_threads();
    sortie::Connection connection = sortie::Database(sortie::Options{.threads = 4}).connect();
    connection.execute("CREATE TABLE t AS SELECT i AS id, i % 50 AS k FROM generate_series(1, 5000) AS g(i)");
    connection.execute(
        "SELECT a.k, count(*), median(b.id) FROM t a JOIN t b USING (id) GROUP BY 1 ORDER BY 2");
    connection.execute(
        "SELECT k, sum(id) FROM t GROUP BY 1 EXCEPT SELECT k, rank() OVER (PARTITION BY k) FROM t");
    connection.execute("SELECT i FROM generate_series(1, 100000000) AS g(i) WHERE i > 3 LIMIT 10");
    CHECK(running_threads() == before);
    connection.execute("SELECT count(*) FROM generate_series(1, 1000000)");
    CHECK(running_threads() > before);
}

TEST_CASE("the host's callbacks stay on its thread while the rest is parallel", "[concurrent]") {
    sortie::Connection connection = connect_to_piped();
    connection.execute("SET force_parallel = on");
    std::set<std::thread::id> callers;
    connection.create_function("seen", [&](std::int64_t value) {
        callers.insert(std::this_thread::get_id());
        return value;
    });
    connection.on_progress([&](double) { callers.insert(std::this_thread::get_id()); });
    const std::string few = "(SELECT id, few FROM t WHERE id % 400 = 0)";
    for (const std::string& query :
         {"SELECT sum(seen(id)) FROM " + few + " a", "SELECT seen(count(*)) FROM " + few + " a GROUP BY few",
          fmt::format("SELECT count(*) FROM {0} a FULL JOIN {0} b ON a.id = b.id AND seen(a.few + b.few) > 3",
                      few),
          "SELECT count(*) FROM " + few +
              " a WHERE id > (SELECT max(seen(i)) FROM generate_series(1, a.few) g(i))",
          "WITH w AS (SELECT seen(i) FROM generate_series(1, 9) g(i)) SELECT (SELECT count(*) FROM w, w v) + "
          "id FROM " +
              few + " a"}) {
        CAPTURE(query);
        callers.clear();
        CHECK(Explained(connection, query).mentions("\"Workers Used\": 3"));
        CHECK(callers == std::set{std::this_thread::get_id()});
    }
}

TEST_CASE("groups are whole in morsels of a sort, across the rounds of a merge too", "[concurrent]") {
    sortie::Connection connection = connect_to_piped();
    // One group has half the rows, and there are NULLs.
    const std::string key = "CASE WHEN id % 2 = 0 THEN 50 ELSE nullif(id % 101, 7) END";
    const std::string rows = "(SELECT " + key + " AS k, id, pad FROM t) AS s";
    const std::string query =
        GENERATE_COPY("SELECT k, count(*), median(id), max(pad) FROM " + rows + " GROUP BY k ORDER BY k",
                      "SELECT k, count(*) FROM " + rows + " GROUP BY k ORDER BY k",
                      "SELECT DISTINCT ON (k) k, id, pad FROM " + rows + " ORDER BY k, id DESC",
                      "SELECT k, id, sum(id) OVER (PARTITION BY k ORDER BY id) FROM " + rows +
                          " WHERE id % 5 = 0 ORDER BY k, id");
    connection.execute("SET enable_hashagg = off; SET threads = 1");
    const std::vector<std::string> expected = rows_of(connection, query);
    connection.execute("SET force_parallel = on");
    CHECK((rows_of(connection, query) == expected));
    connection.execute("SET work_mem = '192kB'");
    CHECK((rows_of(connection, query) == expected));
}

TEST_CASE("only nodes that are alive together divide the memory") {
    sortie::Connection connection = connect_to_piped({.memory_limit = 64 << 20, .threads = 1});
    const auto share_of_top = [&](const std::string& node, const std::string& query) {
        return Explained(connection, query).figure(node, "Memory Share Bytes");
    };
    const double whole = share_of_top("Sort", "SELECT id FROM t ORDER BY few");
    std::string sorts = "SELECT id, few FROM t WHERE id < 10";
    for (int i = 0; i < 6; ++i)
        sorts = fmt::format("SELECT * FROM ({}) AS s ORDER BY id % {} OFFSET 1", sorts, i + 2);
    CHECK(share_of_top("Sort", sorts) == whole / 2);
    CHECK(share_of_top("Hash Join",
                       "SELECT a.id FROM t a JOIN t b USING (id) JOIN t c USING (id) ORDER BY a.few") ==
          whole / 3);
}

TEST_CASE("a step that needs one stream gets exactly one, however its input ends", "[concurrent]") {
    sortie::Connection connection = connect_to_piped();
    connection.execute(GENERATE("SET work_mem = '64kB'", "SET work_mem = '64kB'; SET force_parallel = on"));
    CHECK(rows_of(connection, "SELECT id, pad FROM t ORDER BY -id LIMIT 3000").size() == 3000);
    CHECK(rows_of(connection, "SELECT count(*) FROM t LIMIT 0").empty());
    CHECK(rows_of(connection,
                  "SELECT string_agg(pad, '') FROM (SELECT * FROM t WHERE id < 0 ORDER BY few LIMIT 5) s") ==
          std::vector<std::string>{"NULL"});
}

TEST_CASE("more threads do not fail a query whose values fit the limit only once", "[concurrent]") {
    sortie::Connection connection = connect_to_piped({.memory_limit = 16 << 20, .threads = 7});
    connection.execute(
        "CREATE TABLE h AS SELECT id, CASE WHEN id % 600 = 0 THEN repeat('x', 2900000) ELSE pad END AS s "
        "FROM t "
        "WHERE id <= 6000 UNION ALL SELECT id, pad FROM t");
    connection.execute(GENERATE("RESET ALL", "SET force_parallel = on"));
    CHECK(rows_of(connection, "SELECT count(*) FROM h WHERE s || 'y' LIKE '%xy'").at(0) == "10");
    CHECK(rows_of(connection, "SELECT length(string_agg(left(pad, 100), '' ORDER BY -id)) FROM t").at(0) ==
          "4000000");
    std::size_t bytes = 0;
    connection.on_copy_output([&](std::string_view text) { bytes += text.size(); });
    connection.execute("COPY (SELECT s FROM h) TO STDOUT");
    CHECK(bytes == 10 * 2900001 + 45990 * 201);
}

TEST_CASE("an aggregate's sort leaves room for a result that holds every row") {
    // The sort alone would fit each of these limits.
    const std::size_t megabytes = GENERATE(16U, 17U, 18U, 20U);
    sortie::Connection connection =
        sortie::Database(sortie::Options{.memory_limit = megabytes << 20, .threads = 1}).connect();
    const std::string rows = " ORDER BY i DESC)) FROM generate_series(1, 135000) i";
    CHECK(connection.query("SELECT length(string_agg(md5(i::text), ''" + rows).value<int>() == 135000 * 32);
    CHECK(connection.query("SELECT cardinality(array_agg(md5(i::text)" + rows).value<int>() == 135000);
}

TEST_CASE("a LIMIT that is nearly met begins no morsel that it does not need", "[concurrent]") {
    sortie::Connection connection = connect_to_piped();
    const std::string query = "SELECT id FROM t WHERE few < 9 LIMIT 1500";
    const double with_workers = Explained(connection, query).figure("Seq Scan", "Actual Rows");
    connection.execute("SET threads = 1");
    CHECK(with_workers == Explained(connection, query).figure("Seq Scan", "Actual Rows"));
}
