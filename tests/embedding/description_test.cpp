#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {
namespace {

std::string spelt(const std::vector<Column>& columns) {
    std::string text;
    for (const Column& column : columns) text += column.name + " " + column.type_name + ";";
    return text;
}

}  // namespace

TEST_CASE("a statement knows its columns before it runs") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (i int, n numeric(4, 1)); PREPARE p AS SELECT n FROM t");
    for (const char* sql :
         {"SELECT * FROM t", "INSERT INTO t VALUES (1) RETURNING n, i + 1.0 AS x", "DELETE FROM t", "",
          "SHOW ALL", "SHOW threads", "EXPLAIN SELECT 1", "CHECK DATABASE", "EXECUTE p"}) {
        INFO(sql);
        Statement statement = connection.prepare(sql);
        const std::string before = contents_of(connection);
        const std::string described = spelt(statement.columns());
        CHECK(contents_of(connection) == before);
        CHECK(described == spelt(statement.query().columns()));
    }

    Statement all = connection.prepare("SELECT *, i + $1 AS more FROM t");
    CHECK(spelt(all.columns()) == "i integer;n numeric(4,1);more integer;");
    all.execute(0.5);
    connection.execute("ALTER TABLE t DROP n");
    CHECK(spelt(all.columns()) == "i integer;more double precision;");
    connection.execute("BEGIN; DROP TABLE t");
    CHECK(STATE_OF(all.columns()) == "42P01");
    CHECK(state_of(connection, "SELECT 1") == "none");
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

TEST_CASE("a result says how many rows are ready, and loses none by it") {
    Connection connection = Database().connect();
    Result result = connection.query("SELECT i FROM generate_series(1, 3000) g(i)");
    int expected = 0;
    while (std::size_t ready = result.ready()) {
        for (; ready > 0; --ready) REQUIRE(result.value<int>() == ++expected);
    }
    CHECK(expected == 3000);
    CHECK(STATE_OF(connection.query("SELECT 1 / i FROM generate_series(0, 1) g(i)").ready()) == "22012");
}

}  // namespace sortie::testing
