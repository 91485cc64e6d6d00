#include <thread>

#include "api/arrow/abi.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {
namespace {

/// A query's rows, through a stream that notes what is asked of it.
struct WatchedQuery {
    ArrowSource source() {
        return {[this](ArrowArrayStream& stream) {
            ++passes;
            stream = {[](ArrowArrayStream* own, ArrowSchema* schema) {
                          return inner(own).get_schema(&inner(own), schema);
                      },
                      [](ArrowArrayStream* own, ArrowArray* batch) {
                          WatchedQuery& query = static_cast<Pass*>(own->private_data)->query;
                          query.was_used_elsewhere |= std::this_thread::get_id() != query.thread;
                          ++query.fetches;
                          return inner(own).get_next(&inner(own), batch);
                      },
                      [](ArrowArrayStream* own) { return inner(own).get_last_error(&inner(own)); },
                      [](ArrowArrayStream* own) {
                          delete static_cast<Pass*>(own->private_data);
                          own->release = nullptr;
                      },
                      new Pass{*this}};
            connection.query(sql).export_arrow(inner(&stream));
        }};
    }

    struct Pass {
        WatchedQuery& query;
        engine::ArrowOwner<ArrowArrayStream> stream = {};
    };
    static ArrowArrayStream& inner(ArrowArrayStream* own) {
        return static_cast<Pass*>(own->private_data)->stream;
    }

    std::string sql;
    Connection connection = Database().connect();
    std::thread::id thread = std::this_thread::get_id();
    bool was_used_elsewhere = false;
    int passes = 0;
    int fetches = 0;
};

}  // namespace

TEST_CASE("an Arrow source is fetched on the statement's thread, converted anywhere, and read again") {
    WatchedQuery query{
        "SELECT i, repeat('é', i % 100) AS s, nullif(i % 7, 0) * 1.5 AS n, ARRAY[i, NULL] AS a FROM "
        "generate_series(1, 30000) g(i)"};
    Connection connection = Database({.memory_limit = 16 << 20, .threads = 3}).connect();
    connection.create_arrow_source("t", query.source());
    query.connection.execute("CREATE VIEW t AS " + query.sql);
    connection.execute(GENERATE("SET force_parallel = on", "SET force_parallel = on; SET force_spill = on"));
    for (const char* sql : {
             "SELECT * FROM t WHERE i % 1000 = 1",
             "SELECT n, count(*), max(s), median(a[1]), md5(string_agg(i::text, '')) FROM t GROUP BY n ORDER "
             "BY n",
             "SELECT count(*), sum(x.n) FROM t x FULL JOIN t y ON x.i = y.i * 2",
             "SELECT i FROM t ORDER BY s DESC, i OFFSET 29990",
             "SELECT count(*) FROM (SELECT i FROM t UNION ALL SELECT length(s) FROM t) u",
             "SELECT (SELECT max(i) FROM (SELECT i FROM t WHERE i > x LIMIT 9) s) FROM generate_series(1, 3) "
             "g(x)",
         }) {
        INFO(sql);
        CHECK(rows_of(connection, sql) == rows_of(query.connection, sql));
    }
    CHECK(Explained(connection, "SELECT sum(i) FROM t").figure("Function Scan", "Workers Used") == 3);
    CHECK(!query.was_used_elsewhere);

    query.fetches = 0;
    CHECK(rows_of(connection, "SELECT i FROM t LIMIT 1") == std::vector<std::string>{"1"});
    CHECK(query.fetches == 1);
    query.sql = "SELECT 1 AS i";
    CHECK(state_of(connection, "SELECT i FROM t") == "42804");
}

TEST_CASE("an Arrow stream's failure waits behind the rows before it") {
    WatchedQuery query{
        "SELECT i, repeat('x', 1000) AS s, 1 / (i - 5000) AS x FROM generate_series(1, 6000) g(i)"};
    Connection connection = Database({.settings = {{"force_parallel", "on"}}}).connect();
    connection.create_arrow_source("t", query.source());
    CHECK(connection.execute("SELECT i FROM t LIMIT 3500") == 3500);
    CHECK(mentions(error_of([&] { connection.execute("SELECT i FROM t"); }), "division by zero"));
}

TEST_CASE("a result that could not be put into Arrow never looks complete") {
    Result result = Database().connect().query("SELECT 'NaN'::numeric(5, 1)");
    engine::ArrowOwner<ArrowArray> batch;
    CHECK(STATE_OF(result.next_arrow(batch)) == "22003");
    CHECK(STATE_OF(result.next()) == "22003");
}

}  // namespace sortie::testing
