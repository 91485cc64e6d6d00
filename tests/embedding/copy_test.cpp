#include <fmt/format.h>
#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {

std::string copied_out(Connection& connection, const std::string& statement) {
    std::string output;
    connection.on_copy_output([&](std::string_view bytes) { output += bytes; });
    connection.execute(statement);
    connection.on_copy_output(nullptr);
    return output;
}

TEST_CASE("COPY TO then COPY FROM gives the same rows") {
    const Scratch scratch;
    Connection connection = Database().connect();
    connection.execute(
        R"(CREATE TABLE t AS SELECT s FROM (VALUES (NULL), (''), ('\N'), ('\.'), ('.'), ('a,b;c|d'), ('"'), (' '),
        (E'two\nlines\r\n\t'), ('\'), ('NULL'), ('é'), (repeat('long,', 200000))) v(s); CREATE TABLE u (s text))");
    for (const std::string options :
         {"FORMAT csv", "FORMAT text", "FORMAT text, DELIMITER '|', HEADER",
          "FORMAT csv, HEADER, NULL 'NULL', DELIMITER ';', QUOTE '|', ESCAPE '\\'"}) {
        const std::string file = fmt::format(" '{}' ({})", scratch / "t.csv", options);
        connection.execute("TRUNCATE u; COPY t TO" + file);
        connection.execute("COPY u FROM" + file);
        INFO(options);
        CHECK((rows_of(connection, "SELECT s, s IS NULL FROM u") ==
               rows_of(connection, "SELECT s, s IS NULL FROM t")));
    }
}

TEST_CASE("COPY TO keeps text from becoming a formula, and replaces its target only on success") {
    const Scratch scratch;
    Connection connection = Database(scratch / "db").connect();
    CHECK(
        copied_out(
            connection,
            R"(COPY (SELECT '=1,2' AS "@a", -1 AS b, '' AS c) TO STDOUT (FORMAT csv, HEADER, ESCAPE_FORMULAS))") ==
        "'@a,b,c\n\"'=1,2\",-1,\"\"\n");
    const std::string target = scratch.write("out", "precious");
    CHECK(state_of(connection, "COPY (SELECT 1 / (99999 - i) FROM generate_series(1, 99999) g(i)) TO '" +
                                   target + "'") == "22012");
    CHECK((scratch.read("out") == "precious" && scratch.file_count() == 2));
    CHECK(state_of(connection, "COPY (SELECT 1) TO '" + scratch / "./db" + "'") == "55006");
}

TEST_CASE("COPY FROM on several threads keeps the file's order and reports its first fault", "[concurrent]") {
    const Scratch scratch;
    Connection connection = Database(Options{.threads = 4}).connect();
    connection.execute(
        "CREATE TABLE t (i int NOT NULL, s text, fixed int DEFAULT nullif(length('seven') + 2, 0))");
    std::string lines;
    for (int i = 1; i <= 40000; ++i) lines += std::to_string(i) + ",\"" + std::string(100, 'x') + "\n\"\n";
    const auto load = [&](const std::string& text) {
        return error_of(
            [&] { connection.execute("COPY t (i, s) FROM '" + scratch.write("in", text) + "' CSV"); });
    };
    CHECK(mentions(load(lines + "x,\n" + lines + "y,\n"), "integer: \"x\" (COPY t, line 80001, column i)"));
    CHECK(mentions(load(lines + ",\n" + lines), "not-null constraint (COPY t, line 80001)"));
    CHECK(mentions(load("1\n"), "missing data for column \"s\" (COPY t, line 1)"));
    CHECK(load("1,\xff\n").sqlstate() == "22021");
    CHECK(load(lines + "1,\"open\n").sqlstate() == "22P04");
    CHECK(load(lines).sqlstate() == "none");
    CHECK(rows_of(connection,
                  "SELECT count(*), sum((i <> n)::int), min(fixed) FROM (SELECT *, row_number() OVER () AS n "
                  "FROM t) s") == std::vector<std::string>{"40000|0|7"});
}

TEST_CASE("COPY TO on several threads writes what one thread does", "[concurrent]") {
    Connection connection = Database(Options{.memory_limit = 256 << 20, .threads = 3}).connect();
    const std::string statement =
        "COPY (SELECT i, nullif(i % 3, 0), i || ',' FROM generate_series(1, 60000) g(i)) TO STDOUT CSV";
    std::string expected;
    for (int i = 1; i <= 60000; ++i)
        expected += std::to_string(i) + "," + (i % 3 == 0 ? "" : std::to_string(i % 3)) + ",\"" +
                    std::to_string(i) + ",\"\n";
    CHECK((copied_out(connection, statement) == expected));
    CHECK(copied_out(connection, "COPY (SELECT 1.5, 0) TO STDOUT (FORMAT csv, DELIMITER '.', NULL '0')") ==
          "\"1.5\".\"0\"\n");
}

TEST_CASE("COPY FROM STDIN reads the host's bytes, in the encoding that it is told") {
    Connection connection = Database().connect();
    connection.execute("CREATE TABLE t (s text)");
    CHECK(state_of(connection, "COPY t FROM STDIN") == "55000");
    std::string_view input = "s\n\x80 caf\xe9\n\\.\nignored\n";
    connection.on_copy_input([&](std::span<char> buffer) {
        const std::size_t count = input.copy(buffer.data(), 1);
        input.remove_prefix(count);
        return count;
    });
    CHECK(connection.execute("COPY t FROM STDIN (ENCODING 'WIN1252', HEADER MATCH)") == 1);
    CHECK(connection.query("SELECT s FROM t").value<std::string>() == "€ café");
}

TEST_CASE("a path may be a parameter, and each run has its file's columns") {
    const Scratch scratch;
    Connection connection = Database().connect();
    Statement above = connection.prepare("SELECT max(n) FROM read_csv($1) WHERE n > $2");
    CHECK(above.query(scratch.write("a.csv", "n\n1\n2\n"), 1).value<int>() == 2);
    CHECK(above.query(scratch.write("b.csv", "word,n\nx,2.5\n"), 1).value<std::string>() == "2.5");
    connection.prepare("COPY (SELECT 7) TO $1").query(scratch / "out");
    CHECK(scratch.read("out") == "7\n");
}

TEST_CASE("without file access, SQL reaches no file and cannot get it back") {
    const Scratch scratch;
    const std::string secret = "'" + scratch.write("secret.csv", "a\n1\n") + "'";
    const std::string fresh = "'" + scratch / "new" + "'";
    Database(scratch / "db")
        .connect()
        .execute("CREATE TABLE t (a text); CREATE VIEW v AS SELECT * FROM " + secret);
    Connection connection = Database(scratch / "db", {.file_access = false}).connect();
    for (const std::string& statement :
         {"COPY t FROM " + secret, "COPY t TO " + fresh, "SELECT * FROM " + secret,
          "SELECT * FROM read_csv(" + secret + ")", "EXPLAIN SELECT * FROM " + secret, "VACUUM INTO " + fresh,
          "SET temp_directory = " + fresh, std::string("SELECT * FROM v")}) {
        INFO(statement);
        CHECK(state_of(connection, statement) == "42501");
    }
    CHECK(state_of(connection, "SET file_access = on") == "42704");
    CHECK(scratch.file_count() == 2);
    CHECK(copied_out(connection, "COPY (SELECT 1) TO STDOUT") == "1\n");
}

}  // namespace sortie::testing
