#include <algorithm>
#include <atomic>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {

constexpr const char* kEndlessSort =
    "SELECT i FROM generate_series(1, 100000000000) g(i) ORDER BY i % 7, i LIMIT 5";

TEST_CASE("objects may be destroyed in any order") {
    std::array order{0, 1, 2, 3, 4, 5};
    do {
        std::optional<Database> database(std::in_place, Options{.memory_limit = 8 << 20, .threads = 1});
        std::optional<Connection> connection = database->connect();
        std::optional<Transaction> transaction = connection->transaction();
        connection->execute("CREATE TABLE t AS SELECT generate_series(1, 10)");
        std::optional<Statement> statement = connection->prepare("SELECT * FROM t");
        std::optional<Result> result = statement->query();
        std::optional<Appender> appender = connection->appender("t");
        result->next();
        appender->append(3);
        const std::function<void()> destroy[] = {[&] { database.reset(); },    [&] { connection.reset(); },
                                                 [&] { transaction.reset(); }, [&] { statement.reset(); },
                                                 [&] { result.reset(); },      [&] { appender.reset(); }};
        for (const int next : order) {
            destroy[next]();
            if (!result) continue;
            const bool is_intact = connection && transaction && appender;
            REQUIRE(STATE_OF(result->next()) == (is_intact ? "none" : "55000"));
        }
    } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("a result outlives its database, and one that is abandoned frees its memory") {
    Result orphan = Database().connect().query("SELECT generate_series(1, 3000)");
    CHECK(orphan.finish() == 3000);
    CHECK(orphan.command_tag() == "SELECT 3000");

    Database database(Options{.memory_limit = 8 << 20});
    database.connect().query("SELECT md5(i::text) FROM generate_series(1, 150000) g(i) ORDER BY 1").next();
    const MemoryStatistics memory = database.memory();
    CHECK((memory.used == memory.block_cache && memory.peak <= memory.limit && memory.peak > 1 << 20));
}

TEST_CASE("a view outlives the temporary result that gave it") {
    const auto text = [](char letter) {
        return Database().connect().query("SELECT repeat($1, 100)", std::string(1, letter));
    };
    const auto first = text('a').value<std::string_view>();
    const auto second = text('b').value<std::optional<std::string_view>>();
    const auto third = text('c').value<Bytes>();
    text('d').finish();
    CHECK((first == std::string(100, 'a') && second == std::string(100, 'b')));
    CHECK(std::ranges::count(third, std::byte{'c'}) == 100);
}

TEST_CASE("a result that failed keeps failing") {
    Result result = Database().connect().query("SELECT 1 / (2000 - i) FROM generate_series(1, 3000) g(i)");
    CHECK(STATE_OF(result.finish()) == "22012");
    CHECK(STATE_OF(result.next()) == "22012");
}

TEST_CASE("a cancel stops what is running or unread, and nothing later", "[concurrent]") {
    Connection connection = Database().connect();
    Result unread = connection.query("SELECT 1");
    std::atomic<bool> has_started = false;
    connection.on_progress([&](double) { has_started = true; });
    const std::jthread canceller([&] {
        while (!has_started) std::this_thread::yield();
        connection.cancel();
    });
    CHECK(state_of(connection, kEndlessSort) == "57014");
    CHECK(connection.query("SELECT 2").value<int>() == 2);
    CHECK(STATE_OF(unread.next()) == "57014");
}

TEST_CASE("statement_timeout stops a statement") {
    Connection connection = Database().connect();
    connection.execute("SET statement_timeout = 20");
    CHECK(mentions(error_of([&] { connection.execute(kEndlessSort); }), "statement timeout"));
}

TEST_CASE("progress rises towards one") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t AS SELECT generate_series(1, 50000) AS i");
    std::vector<double> reported;
    connection.on_progress([&](double done) { reported.push_back(done); });
    connection.execute("SELECT i FROM t ORDER BY -i");
    REQUIRE(reported.size() > 10);
    CHECK((std::ranges::is_sorted(reported) && reported.front() < 0.1 && reported.back() > 0.9 &&
           reported.back() <= 1));
}

}  // namespace sortie::testing
