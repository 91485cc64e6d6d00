#include <atomic>
#include <thread>

#include "tests/durability/simulated_disk.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {

int count_of(Connection& connection, const std::string& table) {
    return connection.query("SELECT count(*) FROM " + table).value<int>();
}

TEST_CASE("a rollback undoes definitions, and a load larger than memory") {
    const Scratch scratch;
    const std::string path = GENERATE(true, false) ? scratch / "db" : "";
    Connection connection = Database(path, {.memory_limit = 8 << 20}).connect();
    connection.execute("CREATE TABLE t AS SELECT 1 AS i");
    const std::string load =
        "BEGIN; DROP TABLE t; CREATE TABLE big AS SELECT i, repeat('x', 1000) FROM generate_series(1, 20000) "
        "g(i);";
    connection.execute(load);
    CHECK(count_of(connection, "big") == 20000);
    connection.execute("ROLLBACK");
    CHECK(contents_of(connection) == "t with 0 indexes\n1\n");
    if (!path.empty()) CHECK(std::filesystem::file_size(path) < 100'000);

    connection.execute(load + "COMMIT");
    CHECK(connection.query("SELECT sum(i) FROM big").value<int>() == 200'010'000);
    CHECK(connection.check_integrity().empty());
}

TEST_CASE("the space of a cancelled load is given back by the time the file closes") {
    const Scratch scratch;
    {
        Connection connection = Database(scratch / "db", {.memory_limit = 8 << 20}).connect();
        connection.on_progress([&](double) {
            if (std::filesystem::file_size(scratch / "db") > 1 << 20) connection.cancel();
        });
        CHECK(state_of(connection,
                       "CREATE TABLE t AS SELECT repeat('x', 1000) FROM generate_series(1, 1000000)") ==
              "57014");
    }
    CHECK(std::filesystem::file_size(scratch / "db") < 100'000);
}

TEST_CASE("an error fails the whole transaction") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (i int PRIMARY KEY); BEGIN; INSERT INTO t VALUES (1)");
    const char* failing = GENERATE("INSERT INTO t VALUES (1)", "SELECT 1 / 0", "nonsense", "VACUUM");
    CHECK(state_of(connection, failing) != "none");
    CHECK(state_of(connection, "SELECT 1") == "25P02");
    CHECK(connection.query("COMMIT").command_tag() == "ROLLBACK");
    CHECK(count_of(connection, "t") == 0);
    CHECK(state_of(connection, "BEGIN READ ONLY; INSERT INTO t VALUES (2)") == "25006");
}

TEST_CASE("there is one writer, and a reader keeps its snapshot without waiting for it") {
    Database database(Options{.settings = {{"busy_timeout", "10ms"}}});
    Connection writer = database.connect();
    Connection reader = database.connect();
    writer.execute(
        "CREATE TABLE t AS SELECT generate_series(1, 5000) AS i; BEGIN; DELETE FROM t WHERE i > 10");
    CHECK(state_of(reader, "DELETE FROM t") == "55P03");
    CHECK(reader.check_integrity().empty());

    Result open = reader.query("SELECT * FROM t");
    Transaction snapshot = reader.transaction();
    CHECK(count_of(reader, "t") == 5000);
    writer.execute("COMMIT; INSERT INTO t SELECT 0 FROM generate_series(1, 9000); VACUUM");
    CHECK(reader.query("SELECT sum(i) FROM t").value<int>() == 12'502'500);
    CHECK(state_of(reader, "DELETE FROM t") == "40001");
    snapshot.rollback();
    CHECK(open.finish() == 5000);
    CHECK(count_of(reader, "t") == 9010);
}

TEST_CASE("a result does not see what its own transaction writes later") {
    Connection connection = Database().connect();
    connection.execute("BEGIN; CREATE TABLE t AS SELECT generate_series(1, 3000) AS i");
    Result rows = connection.query("SELECT i FROM t");
    connection.execute("UPDATE t SET i = 0; INSERT INTO t SELECT * FROM t; COMMIT; DROP TABLE t");
    int sum = 0;
    for (const Row& row : rows) sum += row.get<int>(0);
    CHECK(sum == 4'501'500);
}

TEST_CASE("readers see only whole transactions while writers take turns", "[concurrent]") {
    const Scratch scratch;
    Database database(scratch / "db", {.memory_limit = 8 << 20, .settings = {{"busy_timeout", "1min"}}});
    database.connect().execute(
        "CREATE TABLE accounts (id int PRIMARY KEY, balance int, filler text);"
        "INSERT INTO accounts SELECT i, 0, repeat('x', 3000) FROM generate_series(0, 2999) g(i)");
    std::atomic<int> writers = 2;
    std::atomic<int> faults = 0;
    const auto transfer = [&](int seed) {
        Connection connection = database.connect();
        Statement add = connection.prepare("UPDATE accounts SET balance = balance + $1 WHERE id = $2");
        for (int i = 0; i < 60; ++i) {
            Transaction transaction = connection.transaction();
            add.execute(5, (seed + i * 701) % 3000);
            if (i % 4 == 0) continue;
            add.execute(-5, (seed + i * 97) % 3000);
            transaction.commit();
        }
        --writers;
    };
    const auto audit = [&] {
        Connection connection = database.connect();
        do {
            faults += rows_of(connection, "SELECT sum(balance), count(*) FROM accounts")[0] != "0|3000";
        } while (writers > 0);
    };
    {
        const std::jthread threads[] = {std::jthread(transfer, 1), std::jthread(transfer, 2),
                                        std::jthread(audit), std::jthread(audit)};
    }
    CHECK(faults == 0);
    CHECK(database.connect().check_integrity().empty());
}

TEST_CASE("eight connections sort at once inside the smallest limit", "[concurrent]") {
    Database database(Options{.memory_limit = 8 << 20, .threads = 64});
    database.connect().execute(
        "CREATE TABLE t AS SELECT i, repeat(md5(i::text), 4) AS s FROM generate_series(1, 30000) g(i)");
    std::array<std::string, 8> answers;
    {
        std::vector<std::jthread> threads;
        threads.reserve(answers.size());
        for (std::string& answer : answers) {
            threads.emplace_back([&] {
                Connection connection = database.connect();
                const Error error = error_of([&] {
                    answer = rows_of(connection,
                                     "SELECT count(*), sum(n) FROM (SELECT rank() OVER (ORDER BY a.s) AS n "
                                     "FROM t a JOIN t b USING (s) ORDER BY b.i) q")[0];
                });
                if (answer.empty()) answer = error.what();
            });
        }
    }
    for (const std::string& answer : answers) CHECK(answer == "30000|450015000");
    CHECK(database.memory().peak <= 8 << 20);
}

TEST_CASE("rows that fill most of the limit are sorted into a table and a file") {
    Connection connection = Database(Options{.memory_limit = 16 << 20}).connect();
    connection.on_copy_output([](std::string_view) {});
    const std::string rows =
        "SELECT i, repeat('x', 8000 + i) AS s FROM generate_series(1, 900) g(i) ORDER BY 2 DESC";
    CHECK(connection.execute("CREATE TABLE t AS " + rows) == 900);
    CHECK(connection.execute("COPY (" + rows + ") TO STDOUT") == 900);
}

TEST_CASE("several may open a file to read it, and none of them can write") {
    const Scratch scratch;
    Database(scratch / "db").connect().execute("CREATE TABLE t AS SELECT 1");
    Connection first = Database(scratch / "db", {.read_only = true}).connect();
    Connection second = Database(scratch / "db", {.read_only = true}).connect();
    CHECK(count_of(first, "t") + count_of(second, "t") == 2);
    CHECK(state_of(first, "DELETE FROM t") == "25006");
    CHECK(state_of(first, "VACUUM") == "25006");
    CHECK(STATE_OF(Database(scratch / "db")) == "55006");
}

TEST_CASE("steady changes do not grow the file, and VACUUM shrinks it") {
    SimulatedDisk disk;
    const std::string& file = disk.files[SimulatedDisk::kDatabase];
    Connection connection = disk.open_database().connect();
    connection.execute(
        "CREATE TABLE t (id int PRIMARY KEY, s text); INSERT INTO t SELECT i, md5(i::text) FROM "
        "generate_series(1, 4000) g(i)");
    std::size_t settled = 0;
    for (int round = 0; round < 40; ++round) {
        connection.execute("UPDATE t SET s = repeat('x', (id * $1) % 60)", round);
        connection.execute("DELETE FROM t WHERE id <= $1", 500 * (round + 1));
        connection.execute("INSERT INTO t SELECT i + $1, md5(i::text) FROM generate_series(4001, 4500) g(i)",
                           500 * round);
        if (round == 10) settled = file.size();
    }
    CHECK(file.size() <= settled + settled / 10);

    connection.execute("DELETE FROM t WHERE id % 20 <> 0");
    const std::string before = contents_of(connection);
    connection.execute("VACUUM");
    CHECK(file.size() <= 10 * engine::kPageBytes);
    CHECK((contents_of(connection) == before));
    CHECK(connection.check_integrity().empty());
}

TEST_CASE("VACUUM INTO copies the last commit while a writer is at work, and overwrites nothing") {
    const Scratch scratch;
    Database database(scratch / "db");
    Connection writer = database.connect();
    Connection connection = database.connect();
    writer.execute(
        "CREATE TABLE t (id int PRIMARY KEY, s text); INSERT INTO t SELECT i, repeat('x', i * 9) FROM "
        "generate_series(1, 1200) g(i);"
        "DELETE FROM t WHERE id % 2 = 0; BEGIN; DELETE FROM t");
    connection.execute("VACUUM INTO '" + scratch / "copy" + "'");
    Connection copy = Database(scratch / "copy").connect();
    CHECK((contents_of(copy) == contents_of(connection)));
    CHECK((count_of(copy, "t") == 600 && copy.check_integrity().empty()));
    CHECK(state_of(connection, "VACUUM INTO '" + scratch / "db" + "'") == "58P02");
}

}  // namespace sortie::testing
