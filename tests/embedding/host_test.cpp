#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {

TableSource countdown(int from) {
    return {.columns = {{"n", SqlType::kInteger}, {"name", SqlType::kText}}, .open = [from] {
                return [n = from](RowWriter& rows) mutable {
                    if (n > 0) rows.append(n, "row " + std::to_string(n));
                    return n-- > 0;
                };
            }};
}

TEST_CASE("a lambda becomes a function") {
    Connection connection = Database().connect();
    int calls = 0;
    connection.create_function("Shout", [&](std::string_view text, int times) {
        ++calls;
        return std::string(text) + std::string(static_cast<std::size_t>(times), '!');
    });
    connection.create_function("or_zero", [](std::optional<double> number) { return number.value_or(0); });
    CHECK(rows_of(connection, "SELECT shout('hi', i), or_zero(i) FROM (VALUES (2), (NULL), (0)) v(i)") ==
          std::vector<std::string>{"hi!!|2", "NULL|0", "hi|0"});
    CHECK(calls == 2);
    CHECK(state_of(connection, "SELECT shout(1)") == "42883");

    Statement statement = connection.prepare("SELECT or_zero(NULL)");
    Result earlier = statement.query();
    connection.create_function("or_zero", [](std::optional<double>) { return 9.0; });
    CHECK(statement.query().value<double>() == 9);
    CHECK(earlier.value<double>() == 0);
}

TEST_CASE("a host's function keeps its name against a built-in aggregate") {
    Connection connection = Database().connect();
    connection.create_function("corr", [](int a, int b) { return a + b; });
    CHECK(rows_of(connection, "SELECT corr(1, 2)").at(0) == "3");
}

TEST_CASE("what the host's code throws fails the statement, and changes nothing") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (i int)");
    connection.create_function("picky", [&](int i) {
        if (i == 2000) throw std::out_of_range("not 2000");
        if (i == -1) throw 42;
        if (i == -2) throw Error("P0001", "of its own");
        if (i == -3) connection.execute("DROP TABLE t");
        return i;
    });
    const Error error = error_of(
        [&] { connection.execute("INSERT INTO t SELECT picky(i) FROM generate_series(1, 3000) g(i)"); });
    CHECK((error.sqlstate() == "38000" && mentions(error, "not 2000")));
    CHECK(state_of(connection, "SELECT picky(-1)") == "38000");
    CHECK(state_of(connection, "SELECT picky(-2)") == "P0001");
    CHECK(state_of(connection, "INSERT INTO t VALUES (picky(-3))") == "55006");
    CHECK(connection.query("SELECT count(*) FROM t").value<int>() == 0);

    TableSource broken = countdown(1);
    broken.open = [] { return [](RowWriter& rows) { return rows.append("many", "x"), true; }; };
    connection.create_source("broken", broken);
    CHECK(state_of(connection, "SELECT * FROM broken") == "22P02");
    connection.on_progress([](double) { throw std::runtime_error("enough"); });
    CHECK(state_of(connection, "SELECT * FROM generate_series(1, 10)") == "38000");
}

TEST_CASE("a source is sorted and joined without being stored") {
    Connection connection = Database(Options{.settings = {{"work_mem", "64kB"}}}).connect();
    connection.create_source("rows_", countdown(20000));
    CHECK(rows_of(connection, "SELECT name FROM rows_ ORDER BY name OFFSET 19999") ==
          std::vector<std::string>{"row 9999"});
    CHECK(connection.query("SELECT count(*) FROM rows_ a JOIN rows_ b ON a.n = 2 * b.n").value<int>() ==
          10000);
    connection.drop_source("rows_");
    CHECK(state_of(connection, "SELECT * FROM rows_") == "42P01");
}

TEST_CASE("a source's estimate and order reach the planner") {
    Connection connection = Database().connect();
    TableSource source = countdown(3);
    source.estimated_rows = 12345;
    source.order = {{.column = "n", .descending = true, .nulls_first = true}};
    connection.create_source("s", source);
    const Explained plan(connection, "SELECT * FROM s ORDER BY n DESC");
    CHECK(!plan.mentions("Sort"));
    CHECK(plan.figure("Function Scan", "Plan Rows") == 12345);
    CHECK(Explained(connection, "SELECT * FROM s ORDER BY n").mentions("Sort"));

    source.order = {{"nothing"}};
    CHECK(STATE_OF(connection.create_source("s", source)) == "42703");
}

}  // namespace sortie::testing
