// When rows are sealed, what is then not read, and what becomes of the space.

#include <fmt/format.h>

#include <map>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {
namespace {

constexpr const char* kMakeLog =
    "CREATE TABLE log AS SELECT i AS id, i % 1000 AS kind, 'entry number ' || i AS note FROM "
    "generate_series(1, 200000) g(i)";

/// The table's rows that are not in a group.
std::size_t unsealed_rows(Connection& connection, const std::string& table) {
    for (const Row& row : connection.query("SHOW STORAGE " + table)) {
        if (row.get<std::string_view>(1) == "rows") return std::stoul(row.get<std::string>(3));
    }
    throw std::runtime_error("SHOW STORAGE has no line for them");
}

bool scans_in_order_of_id(Connection& connection, const std::string& table) {
    std::int64_t last = 0;
    for (const Row& row : connection.query("SELECT id FROM " + table)) {
        if (row.get<std::int64_t>(0) <= std::exchange(last, row.get<std::int64_t>(0))) return false;
    }
    return last > 0;
}

}  // namespace

TEST_CASE("every way of loading seals as it goes, and keeps the order", "[concurrent]") {
    const Scratch scratch;
    Connection connection = Database(Options{.threads = 3}).connect();
    connection.execute(kMakeLog);
    connection.execute(fmt::format(
        "COPY log TO '{0}'; CREATE TABLE copied (id int PRIMARY KEY, kind int, note text); COPY copied FROM "
        "'{0}';"
        "CREATE TABLE small AS SELECT * FROM log WHERE id <= 10000; CREATE TABLE appended (id int)",
        scratch / "log.tsv"));
    Appender appender = connection.appender("appended");
    for (int id = 1; id <= 100000; ++id) appender.append(id);
    appender.finish();

    for (const char* table : {"log", "copied", "appended"}) {
        CAPTURE(table);
        CHECK(unsealed_rows(connection, table) == 0);
        CHECK(scans_in_order_of_id(connection, table));
    }
    CHECK(unsealed_rows(connection, "small") == 10000);
    CHECK(state_of(connection, "INSERT INTO copied VALUES (77777)") == "23505");
    CHECK(state_of(connection, "SHOW STORAGE missing") == "42P01");
    CHECK(connection.check_integrity().empty());
}

TEST_CASE("a table that grows by small commits is sealed a group at a time") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (id int PRIMARY KEY)");
    std::size_t most = 0;
    for (int first = 1; first < 200000; first += 500) {
        connection.execute("INSERT INTO t SELECT generate_series($1, $1 + 499)", first);
        most = std::max(most, unsealed_rows(connection, "t"));
    }
    CHECK((most > 55000 && most < 65000));
    CHECK(scans_in_order_of_id(connection, "t"));
    CHECK(connection.check_integrity().empty());
}

TEST_CASE("a scan passes over what a filter, a join or a top-N sort cannot want") {
    Connection connection = Database(Options{.threads = 1}).connect();
    connection.execute(kMakeLog);
    const auto scanned = [&](const char* query) {
        return Explained(connection, query).figure("Seq Scan", "Actual Rows");
    };
    CHECK(scanned("SELECT note FROM log") == 200000);
    CHECK(scanned("SELECT note FROM log a JOIN generate_series(70001, 70010) g(i) ON id = i") == 10);
    CHECK(scanned("SELECT note FROM log ORDER BY kind DESC, id LIMIT 5") < 10000);
    CHECK(scanned("SELECT note FROM log WHERE random() >= 0 ORDER BY kind DESC, id LIMIT 5") == 200000);
    CHECK(scanned("SELECT note FROM log a LEFT JOIN generate_series(1, 9) g(i) ON id = i") == 200000);
}

TEST_CASE("a query reads only the pages of its columns, and a lookup those of one row") {
    const Scratch scratch;
    Database(scratch / "db").connect().execute(std::string(kMakeLog) + "; CREATE INDEX ON log (id)");
    const auto pages_read = [&](const char* query, const std::string& answer) {
        Database database(scratch / "db", {.memory_limit = 8 << 20});
        Connection connection = database.connect();
        CHECK(rows_of(connection, query) == std::vector{answer});
        return database.memory().buffer_pool / 8192;
    };
    CHECK(pages_read("SELECT count(note) FROM log", "200000") > 130);
    CHECK(pages_read("SELECT sum(kind) FROM log", "99900000") < 80);
    CHECK(pages_read("SELECT count(note) FROM log WHERE kind > 1000", "0") < 12);
    CHECK(pages_read("SELECT kind, note FROM log WHERE id = 123456", "456|entry number 123456") < 20);
}

TEST_CASE("the space of updated and deleted rows is used again without VACUUM") {
    const Scratch scratch;
    Connection connection = Database(scratch / "db", {.settings = {{"synchronous_commit", "off"}}}).connect();
    connection.execute(kMakeLog);
    const std::uintmax_t loaded = std::filesystem::file_size(scratch / "db");
    for (int round = 0; round < 8; ++round) {
        connection.execute("UPDATE log SET kind = kind + 1 WHERE id % $1 = 0", 1 + round * round * 3);
        connection.execute("INSERT INTO log SELECT id + 200000, kind, note FROM log WHERE id <= $1",
                           50000 * (round + 1));
        connection.execute("DELETE FROM log WHERE id <= $1", 50000 * (round + 1));
    }
    CHECK(rows_of(connection, "SELECT count(*), min(id) FROM log") ==
          std::vector<std::string>{"200000|400001"});
    CHECK(std::filesystem::file_size(scratch / "db") < 4 * loaded);
    CHECK(unsealed_rows(connection, "log") < 200000 / 16);
    CHECK(connection.check_integrity().empty());
}

TEST_CASE("a reader and a rollback keep the groups that a writer replaces") {
    Database database;
    Connection writer = database.connect();
    Connection reader = database.connect();
    writer.execute(kMakeLog);
    const std::string sums = "SELECT count(*), sum(kind), max(note) FROM log";
    reader.execute("BEGIN");
    const std::vector<std::string> before = rows_of(reader, sums);
    const std::string changes =
        "UPDATE log SET note = 'new' WHERE id % 9 = 0; DELETE FROM log WHERE id % 4 > 0;";
    writer.execute("BEGIN;" + changes + "ROLLBACK");
    CHECK(rows_of(writer, sums) == before);
    writer.execute(changes);
    CHECK(rows_of(writer, sums) == std::vector<std::string>{"50000|24900000|new"});
    CHECK(rows_of(reader, sums) == before);
    CHECK(writer.check_integrity().empty());
}

TEST_CASE("groups agree with a map through changes of every size, under either limit", "[concurrent]") {
    const Scratch scratch;
    std::mt19937 random(3);
    const auto below = [&](int bound) { return static_cast<int>(random() % static_cast<unsigned>(bound)); };
    std::map<int, std::pair<int, int>> model;  // a kind, and the length of a note
    int next_id = 1;
    for (const std::size_t megabytes : {256U, 8U, 64U, 8U}) {
        Connection connection =
            Database(scratch / "db", {.memory_limit = megabytes << 20, .threads = 2}).connect();
        connection.execute("CREATE TABLE IF NOT EXISTS t (id int PRIMARY KEY, kind int, note text)");
        for (int step = 0; step < 12; ++step) {
            const int kind = step == 0 ? 0 : below(5);
            const int every = std::array{1, 2, 20, 300, 5000}.at(static_cast<std::size_t>(below(5)));
            const int low = below(next_id);
            const int length = every == 5000 ? 9000 * below(12) : below(every == 1 ? 40 : 400);
            CAPTURE(megabytes, step, kind, every, low, length);
            const std::string where =
                fmt::format(" WHERE id BETWEEN {0} AND {0} + 30000 AND id % {1} = 0", low, every);
            if (kind == 0) {
                connection.execute(
                    "INSERT INTO t SELECT i, 0, 'nn' FROM generate_series($1, $1 + 19999) g(i)", next_id);
                for (const int end = next_id + 20000; next_id < end; ++next_id) model[next_id] = {0, 2};
                continue;
            }
            connection.execute((kind == 1   ? "DELETE FROM t"
                                : kind == 2 ? fmt::format("UPDATE t SET note = repeat('n', {})", length)
                                            : "UPDATE t SET kind = kind + 1") +
                               where);
            for (auto row = model.lower_bound(low); row != model.end() && row->first <= low + 30000;) {
                const bool is_hit = row->first % every == 0;
                if (is_hit && kind == 2) row->second.second = length;
                row->second.first += is_hit && kind > 2;
                row = is_hit && kind == 1 ? model.erase(row) : std::next(row);
            }
        }
        std::vector<std::string> expected;
        expected.reserve(model.size());
        for (const auto& [id, row] : model)
            expected.push_back(fmt::format("{}|{}|{}", id, row.first, row.second));
        for (const char* by_index : {"on", "off"}) {
            connection.execute(fmt::format("SET enable_indexscan = {}", by_index));
            REQUIRE((rows_of(connection, "SELECT id, kind, length(note) FROM t ORDER BY id") == expected));
        }
        REQUIRE(connection.check_integrity().empty());
    }
}

TEST_CASE("1,600 columns are sealed, read and changed in 8 MB") {
    const Scratch scratch;
    std::string columns = "i AS id";
    for (int column = 1; column < 1600; ++column)
        columns += fmt::format(
            fmt::runtime(column % 4 == 0 ? ", 'v' || i % {0} AS c{0}" : ", i % {0} AS c{0}"), column);
    const std::size_t megabytes_to_load = GENERATE(8U, 512U);
    Database(scratch / "db", {.memory_limit = megabytes_to_load << 20})
        .connect()
        .execute("CREATE TABLE t AS SELECT " + columns + " FROM generate_series(1, 1200) g(i)");
    Connection connection = Database(scratch / "db", {.memory_limit = 8 << 20}).connect();
    CHECK(unsealed_rows(connection, "t") < 1200);
    connection.execute(
        "UPDATE t SET c7 = 100 WHERE id % 3 = 0; DELETE FROM t WHERE id % 3 = 1; CREATE INDEX ON t (id)");
    CHECK(rows_of(connection, "SELECT * FROM t").size() == 800);
    CHECK(rows_of(connection, "SELECT c7, c1596 FROM t WHERE id = 9") == std::vector<std::string>{"100|v9"});
    connection.execute("VACUUM; CHECK DATABASE");
}

TEST_CASE("huge rows stay in the heap, in their place among the groups") {
    Connection connection = Database(Options{.memory_limit = 8 << 20}).connect();
    connection.execute(
        "CREATE TABLE t AS SELECT i AS id, repeat('x', CASE WHEN i % 20000 = 0 THEN 900000 WHEN i % 1000 = 0 "
        "THEN 50000 "
        "ELSE 9 END) AS s FROM generate_series(1, 90000) g(i)");
    for (const char* step : {"CHECK DATABASE", "VACUUM"}) {
        connection.execute(step);
        CHECK(unsealed_rows(connection, "t") < 4 * 500);
        CHECK(scans_in_order_of_id(connection, "t"));
        CHECK(connection.query("SELECT sum(length(s)) FROM t").value<int>() ==
              4 * 900000 + 86 * 50000 + 89910 * 9);
    }
}

}  // namespace sortie::testing
