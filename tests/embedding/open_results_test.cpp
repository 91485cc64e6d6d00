#include <vector>

#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"

namespace sortie::testing {

TEST_CASE("a connection does not wait for memory that its own unread results hold") {
    Database database(Options{.memory_limit = 8 << 20});
    Connection connection = database.connect();
    // A wait would end in 57014.
    connection.execute("SET statement_timeout = '20s'");
    std::vector<Result> unread;
    const Error error = error_of([&] {
        while (unread.size() < 1000) unread.push_back(connection.query("SELECT 1"));
    });
    CHECK(error.sqlstate() == "53200");
    CHECK(mentions(error, "unread results"));
    REQUIRE(unread.size() > 10);

    unread.pop_back();
    CHECK(connection.query("SELECT 2").value<int>() == 2);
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
