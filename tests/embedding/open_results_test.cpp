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

}  // namespace sortie::testing
