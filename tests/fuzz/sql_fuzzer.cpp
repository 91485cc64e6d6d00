// Any text is either run or refused with a sortie::Error, and its error points inside it.

#include <cstdlib>
#include <optional>
#include <sortie/sortie.hpp>

namespace {

// The tables that the SQL test scripts, which seed the corpus, name most.
constexpr std::string_view kFuzzedTables = R"(
    CREATE TABLE staff (id int PRIMARY KEY, team text, pay int);
    INSERT INTO staff VALUES (1, 'a', 10), (2, 'a', 30), (3, 'b', NULL), (4, NULL, 50);
    CREATE TABLE sale (id int PRIMARY KEY, shop text, units int, price numeric(6, 2), weight real, took interval);
    INSERT INTO sale VALUES (1, 'x', 3, 1.5, 0.5, '1 hour'), (2, 'x', 0, 2.25, 'NaN', '2 days'), (3, NULL, 3, NULL, 1, NULL);
    CREATE TABLE m (id int, g text, x int, f float8, d date, big bigint);
    INSERT INTO m VALUES (1, 'a', 1, 0.5, '2024-01-01', 9223372036854775807), (2, 'a', NULL, '-inf', 'infinity', 0);
    CREATE TABLE item (id int PRIMARY KEY, code varchar(3) UNIQUE, stock int NOT NULL DEFAULT 5, price numeric, note text);
    CREATE TABLE l AS SELECT id AS k, team AS a FROM staff;
    CREATE INDEX ON l (k DESC, a);
    CREATE VIEW r AS SELECT big AS k, g AS b FROM m;
)";

sortie::Database make_fuzzed_database() {
    sortie::Database database(sortie::Options{.memory_limit = 32 << 20,
                                              .threads = 1,
                                              .file_access = false,
                                              .settings = {{"statement_timeout", "100ms"}}});
    database.connect().execute("SET statement_timeout = 0;" + std::string(kFuzzedTables));
    return database;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static std::optional<sortie::Database> database;
    if (!database) database = make_fuzzed_database();
    const std::string_view sql(reinterpret_cast<const char*>(data), size);
    sortie::Connection connection = database->connect();
    connection.on_copy_output([](std::string_view) {});
    connection.execute("BEGIN");
    try {
        sortie::Statement statement = connection.prepare(sql);
        sortie::Result result =
            statement.run(std::vector<sortie::Argument>(statement.parameter_count(), "1"));
        for (const sortie::Row& row : result) {
            for (std::size_t i = 0; i < row.size(); ++i) row.get<std::optional<std::string_view>>(i);
        }
        if (result.command_tag() == "SET") database.reset();  // some settings are the whole database's
    } catch (const sortie::Error& error) {
        if (error.position() > size || error.sqlstate().starts_with("XX")) std::abort();
    }
    return 0;
}
