#include <fcntl.h>

#include "tests/support/catch.hpp"
#include "tests/support/child.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {
namespace {

/// One of each object, in the middle of its work: with changes, workers, a spill and a ring.
struct BusyObjects {
    explicit BusyObjects(const std::string& path)
        : database(path, {.memory_limit = 32 << 20, .threads = 2}), connection(database.connect()) {
        connection.execute("CREATE TABLE t AS SELECT i FROM generate_series(1, 70000) g(i) ORDER BY -i");
        transaction.emplace(connection.transaction());
        connection.execute("INSERT INTO t SELECT generate_series(1, 30000); SET work_mem = '256kB'");
        statement = connection.prepare("SELECT i FROM t ORDER BY i");
        result = statement->query();
        row = result->next();
        appender.emplace(connection.appender("t"));
        appender->append(0);
    }

    Database database;
    Connection connection;
    std::optional<Transaction> transaction;
    std::optional<Statement> statement;
    std::optional<Result> result;
    const Row* row = nullptr;
    std::optional<Appender> appender;
};

int count_in(const std::string& path) {
    return Database(path).connect().query("SELECT count(*) FROM t").value<int>();
}

}  // namespace

TEST_CASE("a child draws other random numbers than its parent") {
    const Scratch scratch;
    const auto draw = [&](const std::string& name) {
        Connection connection = Database(scratch / name).connect();
        connection.execute("CREATE TABLE IF NOT EXISTS drawn AS SELECT random()");
        return rows_of(connection, "TABLE drawn");
    };
    draw("first");
    REQUIRE(Child([&] { return draw("child").size() == 1; }).succeeded());
    CHECK(draw("parent") != draw("child"));
}

TEST_CASE("a child cannot use what it inherits, and destroys it without a trace") {
    const Scratch scratch;
    std::optional<BusyObjects> busy(scratch / "db");
    const Gate committed;
    const Child child([&] {
        const std::function<void()> calls[] = {[&] { busy->database.connect(); },
                                               [&] { busy->database.memory(); },
                                               [&] { busy->connection.execute("SELECT 1"); },
                                               [&] { busy->connection.tables(); },
                                               [&] { busy->connection.transaction().commit(); },
                                               [&] { busy->connection.drop_source("s"); },
                                               [&] { busy->transaction->commit(); },
                                               [&] { busy->statement->execute(); },
                                               [&] { busy->result->next(); },
                                               [&] { busy->row->get<int>(0); },
                                               [&] { busy->appender->finish(); }};
        const bool all_refuse = std::ranges::all_of(calls, [](const auto& call) {
            const Error error = error_of(call);
            return error.sqlstate() == "55000" && mentions(error, "fork()");
        });
        committed.wait();
        *busy->result = Database().connect().query("SELECT 1");
        busy.reset();
        return all_refuse;
    });
    busy->appender->finish();
    busy->transaction->commit();
    const std::string file = scratch.read("db");
    committed.open();
    CHECK(child.succeeded());
    CHECK((scratch.read("db") == file));
    CHECK(busy->result->finish() == 100000);
    CHECK(STATE_OF(Database(scratch / "db")) == "55006");
    busy.reset();
    CHECK(count_in(scratch / "db") == 100001);
}

TEST_CASE("closing frees the file although a child lives, and the child can then open it") {
    const Scratch scratch;
    std::optional<Database> database(scratch / "db");
    database->connect().execute("CREATE TABLE t AS SELECT 1 AS i");
    const Gate closed;
    const Child child([&] {
        closed.wait();
        // As a daemon does. Its own database then gets the number that the inherited one had.
        for (int descriptor = 3; descriptor < 100; ++descriptor) close(descriptor);
        Connection own = Database(scratch / "db").connect();
        database.reset();
        return own.execute("INSERT INTO t VALUES (2)") == 1;
    });
    database.reset();
    CHECK(count_in(scratch / "db") == 1);
    closed.open();
    CHECK(child.succeeded());
    CHECK(count_in(scratch / "db") == 2);
}

TEST_CASE("a daemon can reopen the file of a parent that left without closing it") {
    const Scratch scratch;
    const Gate parent_left;
    const Gate done;
    const Child parent([&] {
        std::optional<Database> database(scratch / "db");
        database->connect().execute("CREATE TABLE t AS SELECT 1 AS i");
        const Child daemon([&] {
            parent_left.wait();
            database.reset();
            return done.open(STATE_OF(count_in(scratch / "db")) == "none" ? 'y' : 'n');
        });
        _exit(0);
        return false;
    });
    CHECK(parent.succeeded());
    parent_left.open();
    CHECK(done.wait() == 'y');
}

TEST_CASE("a child that returns from a callback into a statement cannot commit it") {
    const Scratch scratch;
    Connection connection = Database(scratch / "db", {.threads = 1}).connect();
    connection.execute("CREATE TABLE t (i int)");
    pid_t child = -1;
    int status = -1;
    std::string file;
    connection.create_function("split", [&] {
        if ((child = fork()) != 0) waitpid(child, &status, 0);
        file = scratch.read("db");
        return 1;
    });
    const std::string before = scratch.read("db");
    const std::string state = state_of(connection, "INSERT INTO t VALUES (split())");
    if (child == 0) _exit(state == "55000" ? 0 : 1);
    CHECK((status == 0 && state == "none" && file == before));
}

}  // namespace sortie::testing
