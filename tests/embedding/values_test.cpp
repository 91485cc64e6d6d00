#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {

using namespace std::chrono_literals;

TEST_CASE("C++ values go in as parameters and come back as they were") {
    Connection connection = Database().connect();
    connection.execute(
        "CREATE TABLE t (b bool, i bigint, d float8, s text, x bytea, day date, at timestamptz, span "
        "interval, n numeric)");
    const std::vector<std::byte> bytes{std::byte{0}, std::byte{255}};
    const Date day = 1969y / 7 / 20;
    connection.execute("INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)", true, INT64_MIN, -0.5,
                       "it's", bytes, day, day + 20h + 1us, 90min, "1.10");

    Result result = connection.query("SELECT * FROM t");
    CHECK(result.columns()[6].type == SqlType::kTimestamptz);
    const Row& row = *result.next();
    CHECK(row.get<bool>(0));
    CHECK(row.get<std::int64_t>("i") == INT64_MIN);
    CHECK(row.get<double>("D") == -0.5);
    CHECK(row.get<std::string>("s") == "it's");
    CHECK(row.get<std::vector<std::byte>>("x") == bytes);
    CHECK((row.get<Date>("day") == day));
    CHECK((row.get<Timestamp>("at") == day + 20h + 1us));
    CHECK(row.get<std::string_view>("at") == "1969-07-20 20:00:00.000001+00");
    CHECK(row.get<std::chrono::seconds>("span").count() == 5400);
    CHECK(row.get<std::string_view>("n") == "1.10");

    CHECK(STATE_OF(row.get<int>("i")) == "22003");
    CHECK(STATE_OF(row.get<int>("n")) == "22003");
    CHECK(STATE_OF(row.get<int>("s")) == "42804");
    CHECK(STATE_OF(row.get<int>("nothing")) == "42703");
    CHECK(STATE_OF(row.get<int>(9)) == "42703");
    CHECK(result.next() == nullptr);
    CHECK(STATE_OF(row.get<bool>(0)) == "55000");
}

TEST_CASE("NULL and the infinities have C++ forms") {
    Connection connection = Database().connect();
    CHECK(!connection.query("SELECT $1::int", std::optional<int>()).value<std::optional<int>>());
    CHECK(STATE_OF(connection.query("SELECT NULL::int").value<int>()) == "22004");
    CHECK(connection.query("SELECT $1", Timestamp::max()).value<std::string>() == "infinity");
    CHECK((connection.query("SELECT '-infinity'::date").value<Date>() == Date::min()));
    CHECK(STATE_OF(connection.query("SELECT 1 WHERE false").value<int>()) == "02000");
}

TEST_CASE("a parameter counts as the same literal would") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t AS SELECT i FROM generate_series(1, 5) g(i)");
    Statement below = connection.prepare("SELECT count(*) FROM t WHERE i < $1");
    CHECK(below.query(3).value<int>() == 2);
    CHECK(below.query(2.4).value<int>() == 2);
    CHECK(below.query(5'000'000'000).value<int>() == 5);
    CHECK(below.query("4").value<int>() == 3);
    CHECK(below.query(nullptr).value<int>() == 0);
    CHECK(STATE_OF(below.query("four")) == "22P02");
    CHECK(STATE_OF(below.query("\xff")) == "22021");
    CHECK(STATE_OF(below.query()) == "42P02");
    CHECK(connection.prepare("SELECT $1 + $2").query(1, 2).value<int>() == 3);
    CHECK(connection.query("SELECT substr('abc', $1)", std::int64_t{2}).value<std::string>() == "bc");
    CHECK(connection.query("SELECT $1", "'; DROP TABLE t; --").value<std::string>() == "'; DROP TABLE t; --");
}

TEST_CASE("a prepared statement follows the schema and the statistics") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (i int PRIMARY KEY)");
    Statement all = connection.prepare("SELECT * FROM t");
    Statement plan = connection.prepare("EXPLAIN SELECT * FROM t");
    connection.execute("INSERT INTO t SELECT generate_series(1, 700)");
    CHECK_THAT(plan.query().value<std::string>(), Catch::Matchers::StartsWith("Seq Scan on t  (rows=700 "));
    connection.execute("DROP TABLE t");
    CHECK(STATE_OF(all.query()) == "42P01");
    connection.execute("CREATE TABLE t AS SELECT 'a' AS x, 'b' AS y");
    CHECK(all.query().columns().size() == 2);

    const Error error = error_of([&] { connection.prepare("SELECT x, nothing FROM t WHERE y = $1"); });
    CHECK((error.sqlstate() == "42703" && error.position() == 10));
    CHECK(STATE_OF(connection.query("SELECT 1; SELECT 2")) == "42601");
    CHECK(connection.query(" -- nothing\n;").command_tag().empty());
}

TEST_CASE("tables are listed with their columns, indexes and rows") {
    Connection connection = Database().connect();
    connection.execute(
        "CREATE TABLE t (id int PRIMARY KEY, price numeric(7,2) DEFAULT 1.5); INSERT INTO t VALUES (1), (2);"
        "CREATE INDEX ON t (price DESC NULLS LAST); CREATE VIEW a AS SELECT id FROM t");
    const std::vector<TableInfo> tables = connection.tables();
    REQUIRE(tables.size() == 2);
    CHECK(tables[0].view_query == "SELECT id FROM t");
    CHECK(tables[1].rows == 2);
    CHECK(tables[1].columns[0].not_null);
    CHECK(tables[1].columns[1].type_name == "numeric(7,2)");
    CHECK(tables[1].columns[1].default_value == "1.5");
    CHECK((tables[1].indexes[0].primary && tables[1].indexes[0].name == "t_pkey"));
    CHECK(tables[1].indexes[1].keys == std::vector<std::string>{"price DESC NULLS LAST"});
}

TEST_CASE("settings are checked, shown, reset and rolled back") {
    Database database(Options{.memory_limit = 64 << 20, .settings = {{"work_mem", "4MB"}}});
    Connection connection = database.connect();
    const auto show = [&](const std::string& name) {
        return connection.query("SHOW " + name).value<std::string>();
    };
    connection.execute("SET work_mem = 128; SET statement_timeout = '1.5s'; SET io_method TO sync");
    CHECK((show("work_mem") == "128kB" && show("statement_timeout") == "1500ms" &&
           show("io_method") == "sync"));
    connection.execute("BEGIN; SET work_mem = '1GB'; ROLLBACK");
    CHECK(show("work_mem") == "128kB");
    connection.execute("RESET ALL");
    CHECK((show("work_mem") == "4MB" && show("temp_file_limit") == "-1"));

    database.connect().execute("SET memory_limit = '16MB'");
    CHECK((show("memory_limit") == "16MB" && database.memory().limit == 16 << 20));
    for (const char* bad : {"memory_limit = '7MB'", "work_mem = '1kB'", "work_mem = '4 apples'",
                            "threads = 0", "threads = 'nan'", "io_method = fast", "enable_hashagg = 2"}) {
        CHECK(state_of(connection, std::string("SET ") + bad) == "22023");
    }
    CHECK(state_of(connection, "SET nothing = 1") == "42704");
    CHECK(state_of(connection, "SET timezone = 'Mars/Olympus'") == "22023");
}

}  // namespace sortie::testing
