#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {

TEST_CASE("an appender's rows count once it finishes, in their order and their columns' types") {
    Database database;
    Connection connection = database.connect();
    connection.execute("CREATE TABLE t (id int PRIMARY KEY, price numeric(6,2), day date, note varchar(4))");
    Appender rows = connection.appender("t");
    for (int id = 5000; id > 0; --id) rows.append(id, id / 8.0, "2024-02-29", id % 2 == 0 ? "even" : nullptr);
    CHECK(database.connect().query("SELECT count(*) FROM t").value<int>() == 0);
    CHECK(state_of(connection, "SELECT 1") == "55006");
    CHECK(rows.finish() == 5000);
    CHECK(STATE_OF(rows.finish()) == "55000");
    CHECK(rows_of(connection, "SELECT * FROM t LIMIT 2") ==
          std::vector<std::string>{"5000|625.00|2024-02-29|even", "4999|624.88|2024-02-29|NULL"});
    CHECK(connection.check_integrity().empty());
}

TEST_CASE("an appender that fails or is dropped adds nothing") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (id int PRIMARY KEY)");
    const auto fill = [&] {
        Appender rows = connection.appender("t");
        for (int id = 0; id < 3000; ++id) rows.append(id);
        return rows;
    };
    fill();
    CHECK(STATE_OF(fill().append(5'000'000'000)) == "22003");
    CHECK(STATE_OF(fill().append(1, 2)) == "42804");
    CHECK(STATE_OF(fill().append(true)) == "42804");
    {
        Appender rows = fill();
        rows.append(7);
        CHECK(STATE_OF(rows.finish()) == "23505");
    }
    {
        Transaction transaction = connection.transaction();
        Appender rows = fill();
        CHECK(STATE_OF(transaction.commit()) == "55006");
        CHECK(STATE_OF(rows.finish()) == "55000");
    }
    {
        Transaction transaction = connection.transaction();
        fill();
        CHECK(STATE_OF(transaction.commit()) == "25P02");
    }
    CHECK(connection.query("SELECT count(*) FROM t").value<int>() == 0);
    CHECK(STATE_OF(connection.appender("nothing")) == "42P01");
}

TEST_CASE("in a transaction, appenders and statements take turns") {
    Connection connection = Database().connect();
    Transaction transaction = connection.transaction();
    connection.execute("CREATE TABLE a (i int); CREATE TABLE b (i int)");
    Appender a = connection.appender("a");
    Appender b = connection.appender("b");
    for (const Row& row : connection.query("SELECT generate_series(1, 4000)")) {
        a.append(row.get<int>(0));
        b.append(-row.get<int>(0));
        if (row.get<int>(0) == 2000) connection.execute("CREATE INDEX ON a (i)");
    }
    CHECK(a.finish() + b.finish() == 8000);
    transaction.commit();
    CHECK(connection.query("SELECT count(*) FROM a JOIN b ON a.i = -b.i").value<int>() == 4000);
    CHECK(connection.check_integrity().empty());
}

TEST_CASE("a statement that starts again undoes none of an unfinished appender's rows") {
    std::string text = "n,pad\n";
    for (int i = 0; i < 3000; ++i) text += "1," + std::string(1000, 'x') + '\n';
    const Scratch folder;
    const std::string path = folder.write("late.csv", text + "0.5,x\n");

    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (n numeric)");
    Transaction transaction = connection.transaction();
    Appender rows = connection.appender("t");
    for (int i = 1; i <= 5000; ++i) {
        rows.append(10);
        if (i == 1 || i == 2500) connection.execute("INSERT INTO t SELECT n FROM '" + path + "'");
    }
    CHECK(rows.finish() == 5000);
    transaction.commit();
    CHECK(rows_of(connection, "SELECT count(*), sum(n) FROM t") == std::vector<std::string>{"11002|56001.0"});
    CHECK(connection.check_integrity().empty());
}

}  // namespace sortie::testing
