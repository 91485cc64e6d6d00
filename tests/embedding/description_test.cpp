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

}  // namespace sortie::testing
