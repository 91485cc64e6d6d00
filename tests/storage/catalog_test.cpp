#include <fmt/format.h>

#include "session/host/access.hpp"
#include "session/instance.hpp"
#include "storage/catalog/catalog.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {
namespace {

constexpr std::size_t kSmallLimit = 8 << 20;

/// With statistics of about 13 kB for each text column.
std::string table_of(const std::string& name, int columns, int first = 1) {
    std::string sql = "CREATE TABLE " + name + " AS SELECT i";
    for (int c = 0; c < columns; ++c) sql += fmt::format(", rpad(i::text, 128, 'x') AS c{}", c);
    return sql + fmt::format(" FROM generate_series({0}, {0} + 69) g(i)", first);
}

std::size_t bounds_of(const Database& database, const std::string& table) {
    const auto snapshot = detail::Access::instance(database).store.snapshot();
    return engine::Catalog(*snapshot).find_table(table)->statistics->columns[0].histogram.size();
}

}  // namespace

TEST_CASE("a catalog larger than the memory limit is read as it is needed") {
    constexpr int kTables = 200;
    const Scratch scratch;
    std::string every_table = "SELECT 0 AS i";
    {
        Connection connection = Database(scratch / "db", {.memory_limit = kSmallLimit}).connect();
        Transaction transaction = connection.transaction();
        for (int t = 1; t <= kTables; ++t) {
            connection.execute(table_of(fmt::format("t{}", t), 5, t));
            every_table += fmt::format(" UNION ALL SELECT i FROM t{} WHERE i = {}", t, t);
        }
        transaction.commit();
    }
    Database database(scratch / "db", {.memory_limit = kSmallLimit});
    Connection connection = database.connect();
    CHECK(connection.tables().size() == kTables);
    CHECK(connection.check_integrity().empty());
    std::vector<Statement> statements;
    for (int t = 1; t <= kTables; ++t)
        statements.push_back(connection.prepare(fmt::format("SELECT min(i) FROM t{}", t)));
    for (int t = 1; Statement & statement : statements) REQUIRE(statement.query().value<int>() == t++);
    const MemoryStatistics memory = database.memory();
    CHECK(memory.used - memory.buffer_pool - memory.block_cache < kSmallLimit / 4);
    CHECK(connection.query("SELECT count(*) FROM (" + every_table + ") q").value<int>() == kTables + 1);
    // The next statement drops the plans that crowd the cache, and the statistics are whole again.
    connection.execute("SELECT 1");
    CHECK(bounds_of(database, "t99") == 65);
}

TEST_CASE("the statistics of a wide table shrink to suit the limit") {
    const Scratch scratch;
    Database(scratch / "db", {.memory_limit = 1 << 30}).connect().execute(table_of("w", 700));
    CHECK(bounds_of(Database(scratch / "db", {.memory_limit = 1 << 30}), "w") == 65);
    Database database(scratch / "db", {.memory_limit = kSmallLimit});
    CHECK(bounds_of(database, "w") == 3);
    CHECK(database.connect().query("SELECT count(c699) FROM w WHERE i > 60").value<int>() == 10);
}

TEST_CASE("each snapshot reads its own version of a description") {
    Database database;
    Connection reader = database.connect();
    Connection writer = database.connect();
    writer.execute("CREATE TABLE t AS SELECT 1 AS a; CREATE VIEW v AS SELECT 'old'");
    reader.execute("BEGIN; SELECT 1");
    writer.execute(
        "DROP TABLE t; CREATE TABLE t AS SELECT 'x' AS b, 2 AS c; CREATE OR REPLACE VIEW v AS SELECT 'new'");
    writer.execute("BEGIN; DROP TABLE t; CREATE TABLE t (gone int); ROLLBACK");
    for (int round = 0; round < 2; ++round) {
        CHECK(rows_of(reader, "SELECT * FROM t, v") == std::vector<std::string>{"1|old"});
        CHECK(rows_of(writer, "SELECT * FROM t, v") == std::vector<std::string>{"x|2|new"});
    }
}

TEST_CASE("more statements may be prepared than their plans would fit") {
    Connection connection = Database(Options{.memory_limit = kSmallLimit}).connect();
    constexpr int kStatements = 300;
    std::string sum = "$1::int";
    for (int n = 0; n < 100; ++n) sum += " + i";
    std::vector<Statement> statements;
    statements.reserve(kStatements);
    for (int n = 0; n < kStatements; ++n)
        statements.push_back(
            connection.prepare(fmt::format("SELECT {} + {} FROM generate_series(1, 2) g(i)", sum, n)));
    Result open = statements[0].query(5);
    for (int n = 0; Statement & statement : statements) REQUIRE(statement.query(1).value<int>() == 101 + n++);
    CHECK((open.value<int>() == 105 && open.value<int>() == 205 && statements[1].parameter_count() == 1));
}

TEST_CASE("collations are kept in the file") {
    const Scratch scratch;
    Database(scratch / "db").connect().execute(R"(
        CREATE COLLATION by_number (provider = icu, locale = 'en-u-kn');
        CREATE TABLE file (name text COLLATE by_number PRIMARY KEY);
        INSERT INTO file VALUES ('f10'), ('f9');
        VACUUM)");
    Connection connection = Database(scratch / "db").connect();
    CHECK(rows_of(connection, "SELECT max(name), 'a10' < 'a9' COLLATE by_number FROM file").at(0) == "f10|f");
    CHECK(connection.check_integrity().empty());
}

}  // namespace sortie::testing
