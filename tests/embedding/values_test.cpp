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

TEST_CASE("a typed text counts as a literal with a cast") {
    Connection connection = Database().connect();
    const TypedText half{"0.50", SqlType::kNumeric};
    CHECK(connection.query("SELECT 3 * $1", half).value<std::string>() == "1.50");
    CHECK(connection.query("SELECT $1[2] + 1", TypedText{"{1,2}", SqlType::kInteger, true}).value<int>() ==
          3);
    CHECK(STATE_OF(connection.query("SELECT $1", TypedText{"x", SqlType::kUuid})) == "22P02");

    connection.execute("CREATE TABLE t (i int, n numeric(2, 1))");
    Appender rows = connection.appender("t");
    rows.append(half, half);
    rows.finish();
    CHECK(rows_of(connection, "SELECT * FROM t") == std::vector<std::string>{"1|0.5"});
}

TEST_CASE("only a Timestamp is in UTC, through a statement and through an appender") {
    Connection connection = Database().connect();
    connection.execute("SET timezone = 2; CREATE TABLE t (at timestamptz)");
    const std::array<Argument, 4> values{Timestamp(), TypedText{"1970-01-01", SqlType::kTimestamp},
                                         Timestamp(), Date()};
    Statement insert = connection.prepare("INSERT INTO t VALUES ($1)");
    for (const Argument& value : values) insert.execute(value);
    Appender rows = connection.appender("t");
    for (const Argument& value : values) rows.append(value);
    rows.finish();
    CHECK(
        connection.query("SELECT string_agg(extract(hour FROM at)::text, '') FROM t").value<std::string>() ==
        "20202020");
}

}  // namespace sortie::testing
