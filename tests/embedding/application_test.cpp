// What an application does with its tables, through the C++ interface.

#include <map>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {

using namespace std::chrono_literals;
using Rows = std::vector<std::string>;

TEST_CASE("uuid, time, char and JSON go in and come back, as parameters and through the appender") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (u uuid, t time, c char(3), j json, b jsonb)");
    const std::string uuid = "00010203-0405-0607-0809-0a0b0c0d0e0f";
    connection.execute("INSERT INTO t VALUES ($1, $2, $3, $4, $4::json)", uuid, 90min, "a",
                       R"({"b":1,"a":2})");
    Appender appender = connection.appender("t");
    appender.append(uuid, "01:30", "a ", R"({"b":1,"a":2})", R"({"b":1,"a":2})");
    REQUIRE(appender.finish() == 1);

    Result result = connection.query("SELECT * FROM t");
    std::vector<SqlType> types;
    for (const Column& column : result.columns()) types.push_back(column.type);
    CHECK(types ==
          std::vector{SqlType::kUuid, SqlType::kTime, SqlType::kChar, SqlType::kJson, SqlType::kJsonb});
    for (const Row& row : result) {
        CHECK(row.get<std::string>("u") == uuid);
        CHECK(row.get<std::vector<std::byte>>("u").at(15) == std::byte{15});
        CHECK(row.get<std::chrono::minutes>("t").count() == 90);
        CHECK(row.get<std::string>("c") == "a  ");
        CHECK(row.get<std::string>("j") == R"({"b":1,"a":2})");
        CHECK(row.get<std::string>("b") == R"({"a": 2, "b": 1})");
    }
    CHECK(result.row_count() == 2);
}

TEST_CASE("a host's instant means the same in any time zone") {
    Connection connection = Database().connect();
    connection.execute("SET timezone = 'Asia/Tokyo'; CREATE TABLE t (at timestamptz)");
    const Timestamp noon = Date(2024y / 1 / 2) + 12h;
    connection.execute("INSERT INTO t VALUES ($1)", noon);
    CHECK(rows_of(connection, "SELECT at FROM t") == Rows{"2024-01-02 21:00:00+09"});
    CHECK((connection.query("SELECT at FROM t WHERE at = $1", noon).value<Timestamp>() == noon));
}

TEST_CASE("a write with RETURNING is done whether or not its rows are read, and they spill") {
    Connection connection = Database({.memory_limit = 8 << 20}).connect();
    connection.execute("CREATE TABLE t (id serial, s text CHECK (s <> ''))");
    connection.query("INSERT INTO t (s) VALUES ('unread') RETURNING id");
    std::int64_t sum = 0;
    for (const Row& row : connection.query(
             "INSERT INTO t (s) SELECT repeat('x', 1000) FROM generate_series(1, 12000) RETURNING *"))
        sum += row.get<int>(0);
    CHECK(sum == 12001 * 12002 / 2 - 1);
}

TEST_CASE("prepared inserts that take turns in a transaction each see their own values") {
    Connection connection = Database().connect();
    connection.execute(
        "CREATE TABLE t (k int PRIMARY KEY, s text CHECK (s <> 'bad'), at timestamptz DEFAULT now())");
    std::vector<Statement> statements;
    statements.reserve(10);
    for (int i = 0; i < 10; ++i) {
        statements.push_back(
            connection.prepare("INSERT INTO t VALUES ($1 % 7, upper($2)::text || $2) ON CONFLICT (k) DO "
                               "UPDATE SET s = left(t.s, " +
                               std::to_string(i) + ") || $2 RETURNING s || $1::int, now() = $3"));
    }
    std::map<int, std::string> model;
    for (int round = 0; round < 3; ++round) {
        Transaction transaction = connection.transaction();
        const auto now = connection.query("SELECT now()").value<Timestamp>();
        for (int i = 0; i < 300; ++i) {
            const auto which = static_cast<std::size_t>(i % (round * 4 + 2));
            const std::string text(static_cast<std::size_t>(i == 50 ? 100000 : i % 5), 'x');
            model[i % 7] =
                (model.contains(i % 7) ? model[i % 7].substr(0, which) : std::string(text.size(), 'X')) +
                text;
            Result result = statements[which].query(i, text, now);
            const Row& row = *result.next();
            REQUIRE((row.get<std::string>(0) == model[i % 7] + std::to_string(i) && row.get<bool>(1)));
        }
        connection.execute("SAVEPOINT p");
        CHECK(STATE_OF(statements[0].execute(0, "bad", now)) == "23514");
        connection.execute("ROLLBACK TO p");
        transaction.commit();
    }
}

TEST_CASE("the appender and COPY keep checks and expression indexes") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (s text CHECK (s <> '')); CREATE UNIQUE INDEX ON t (lower(s))");
    const auto state_after = [&](const char* first, const char* second) {
        return error_of([&] {
                   Appender appender = connection.appender("t");
                   appender.append(first);
                   appender.append(second);
                   appender.finish();
               })
            .sqlstate();
    };
    CHECK(state_after("a", "") == "23514");
    CHECK(state_after("a", "A") == "23505");
    CHECK(state_after("a", "B") == "none");
    const Scratch scratch;
    connection.execute("COPY (SELECT 'b') TO '" + (scratch / "b") + "'");
    CHECK(state_of(connection, "COPY t FROM '" + (scratch / "b") + "'") == "23505");
    CHECK(rows_of(connection, "SELECT s FROM t WHERE lower(s) = 'b'") == Rows{"B"});
}

TEST_CASE("a prepared statement follows ALTER TABLE, and an open result keeps its columns") {
    Database database;
    Connection connection = database.connect();
    connection.execute("CREATE TABLE t AS SELECT i, -i AS j FROM generate_series(1, 5000) i");
    Statement insert = connection.prepare("INSERT INTO t (j) VALUES ($1) RETURNING *");
    Connection reader = database.connect();
    Result open = reader.query("SELECT * FROM t");
    REQUIRE(open.next() != nullptr);
    connection.execute("ALTER TABLE t DROP i, ADD k text DEFAULT 'k'");
    CHECK(insert.query(1).next()->get<std::string>("k") == "k");
    std::size_t rest = 0;
    while (const Row* row = open.next()) rest += row->get<int>(0) == -row->get<int>(1);
    CHECK(rest == 4999);
}

TEST_CASE("adding and dropping a column write no row") {
    const Scratch scratch;
    Connection connection = Database(scratch / "db").connect();
    connection.execute("CREATE TABLE t AS SELECT i, md5(i::text) AS s FROM generate_series(1, 30000) i");
    const std::uintmax_t before = std::filesystem::file_size(scratch / "db");
    connection.execute("ALTER TABLE t ADD n int NOT NULL DEFAULT 7, DROP i");
    CHECK(std::filesystem::file_size(scratch / "db") < before * 11 / 10);
    CHECK(connection.query("SELECT sum(n) FROM t").value<int>() == 210000);
}

TEST_CASE("temporary tables are a connection's own, take no lock and work on a read-only database") {
    const Scratch scratch;
    {
        Database database(scratch / "db", {.settings = {{"busy_timeout", "0"}}});
        Connection writer = database.connect();
        Connection other = database.connect();
        writer.execute("CREATE TABLE t AS SELECT 1 AS i; BEGIN IMMEDIATE; CREATE TEMP TABLE own (a int)");
        other.execute("CREATE TEMP TABLE own AS SELECT i + 1 AS b FROM t");
        CHECK(rows_of(other, "SELECT b FROM own") == Rows{"2"});
        CHECK(state_of(other, "BEGIN IMMEDIATE") == "55P03");
        CHECK(!other.in_transaction());
    }
    Connection reader = Database(scratch / "db", {.read_only = true}).connect();
    CHECK(state_of(reader, "SELECT * FROM own") == "42P01");
    reader.execute("CREATE TEMP TABLE own (id serial, i int); INSERT INTO own (i) SELECT i FROM t");
    CHECK(rows_of(reader, "SELECT * FROM own") == Rows{"1|1"});
}

TEST_CASE("immediate transactions that read and then write never fail each other", "[concurrent]") {
    Database database({.settings = {{"busy_timeout", "60s"}}});
    Connection connection = database.connect();
    connection.execute("CREATE TABLE t (id serial PRIMARY KEY, n int)");
    const auto count_up = [&] {
        Connection own = database.connect();
        for (int i = 0; i < 50; ++i) {
            Transaction transaction = own.immediate_transaction();
            own.execute("INSERT INTO t (n) VALUES ($1)",
                        own.query("SELECT count(*) FROM t").value<int>() + 1);
            transaction.commit();
        }
    };
    { const std::jthread first(count_up), second(count_up); }
    CHECK(connection.query("SELECT count(*) FROM t WHERE id = n").value<int>() == 100);
}

TEST_CASE("deep JSON and huge patterns are refused") {
    Connection connection = Database({.memory_limit = 16 << 20}).connect();
    CHECK(state_of(connection, "SELECT (repeat('[', 200) || repeat(']', 200))::jsonb") == "none");
    CHECK(state_of(connection, "SELECT (repeat('[', 100000) || repeat(']', 100000))::jsonb") == "54001");
    CHECK(state_of(connection, "SELECT 'a' ~ repeat('a', 100000)") == "54000");
    CHECK(state_of(connection, "SELECT 'a' ~ '((a{250}){250}){250}'") == "2201B");
    CHECK(state_of(connection, R"(SELECT 'aa' ~ '(a)\1')") == "0A000");
    CHECK(state_of(connection, "SELECT ('[' || repeat('1,', 2000000) || '1]')::jsonb") == "53200");
}

}  // namespace sortie::testing
