#include "session/host/access.hpp"
#include "session/instance.hpp"
#include "storage/buffer/page.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {

using Rows = std::vector<std::string>;

TEST_CASE("a value larger than the limit troubles only a statement that reads it") {
    const Scratch scratch;
    Database(scratch / "db", {.memory_limit = 256 << 20})
        .connect()
        .execute(R"(CREATE TABLE t (id int PRIMARY KEY, before text, huge text, after text);
            INSERT INTO t SELECT i, 'b' || i, repeat('x', CASE WHEN i IN (2, 7) THEN 9000000 ELSE i * 20 END), 'a' || i
            FROM generate_series(1, 600) g(i))");
    Connection connection = Database(scratch / "db", {.memory_limit = 8 << 20}).connect();
    CHECK(rows_of(connection, "SELECT count(*), min(before), max(after) FROM t") == Rows{"600|b1|a99"});
    CHECK(rows_of(connection, "SELECT before, after FROM t WHERE id = 2") == Rows{"b2|a2"});
    CHECK(
        rows_of(connection, "SELECT id, before, after FROM t ORDER BY length(after), -id LIMIT 1 OFFSET 2") ==
        Rows{"7|b7|a7"});
    CHECK(rows_of(connection, "SELECT b.after FROM (VALUES (7)) a(id) JOIN t b USING (id)") == Rows{"a7"});
    CHECK(state_of(connection, "SELECT length(huge) FROM t WHERE id = 2") == "53200");
    connection.execute(
        "CREATE INDEX ON t (after); DELETE FROM t WHERE after = 'a7'; VACUUM ANALYZE; CHECK DATABASE");
    connection.execute("SET memory_limit = '64MB'");
    CHECK(rows_of(connection,
                  "SELECT count(*), sum(length(huge)) FROM t WHERE huge = repeat('x', length(huge))") ==
          Rows{"599|12605820"});
}

TEST_CASE("a scan does not read the pages that DELETE has emptied") {
    const Scratch scratch;
    Database(scratch / "db").connect().execute(R"(
        CREATE TABLE t AS SELECT i, repeat('x', 1000) AS s FROM generate_series(1, 8000) g(i);
        DELETE FROM t WHERE i NOT IN (1, 4000, 8000))");
    Database database(scratch / "db");
    Connection connection = database.connect();
    CHECK(rows_of(connection, "SELECT i FROM t") == Rows{"1", "4000", "8000"});
    CHECK(database.memory().buffer_pool < 16 * engine::kPageBytes);

    // Nor does it miss new rows, in the same transaction or a later one.
    connection.execute(R"(INSERT INTO t SELECT -i, repeat('y', 1000) FROM generate_series(1, 99) g(i);
        BEGIN; DELETE FROM t WHERE i < -10; INSERT INTO t VALUES (0, repeat('z', 8000));
        UPDATE t SET s = repeat(s, 5) WHERE i < 0; COMMIT)");
    CHECK(rows_of(connection, "SELECT count(*), sum(length(s)) FROM t") == Rows{"14|61000"});
    CHECK(connection.check_integrity().empty());
}

}  // namespace sortie::testing
