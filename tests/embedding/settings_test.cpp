#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"

namespace sortie::testing {

TEST_CASE("settings are checked, shown, reset and rolled back") {
    Database database(Options{.memory_limit = 64 << 20, .settings = {{"work_mem", "4MB"}}});
    Connection connection = database.connect();
    const auto show = [&](const std::string& name) {
        return connection.query("SHOW " + name).value<std::string>();
    };
    connection.execute("SET work_mem = 128; SET statement_timeout = '1.5s'; SET io_method TO sync");
    CHECK((show("work_mem") == "128kB" && show("statement_timeout") == "1500ms" &&
           show("io_method") == "sync"));
    connection.execute("BEGIN; SET work_mem = '1GB'; ROLLBACK");
    CHECK(show("work_mem") == "128kB");
    connection.execute("RESET ALL");
    CHECK((show("work_mem") == "4MB" && show("temp_file_limit") == "-1"));

    database.connect().execute("SET memory_limit = '16MB'");
    CHECK((show("memory_limit") == "16MB" && database.memory().limit == 16 << 20));
    for (const char* bad : {"memory_limit = '7MB'", "work_mem = '1kB'", "work_mem = '4 apples'",
                            "threads = 0", "threads = 'nan'", "io_method = fast", "enable_hashagg = 2"}) {
        CHECK(state_of(connection, std::string("SET ") + bad) == "22023");
    }
    CHECK(state_of(connection, "SET nothing = 1") == "42704");
    CHECK(state_of(connection, "SET timezone = 'Mars/Olympus'") == "22023");
}

}  // namespace sortie::testing
