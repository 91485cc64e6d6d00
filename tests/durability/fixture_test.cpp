// Files that releases wrote.

#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {

TEST_CASE("a file of format 1 opens, has its rows, and takes more") {
    const Scratch scratch;
    std::filesystem::copy(FIXTURES "/format-1.db", scratch / "old");
    Connection old = Database(scratch / "old").connect();
    CHECK(old.check_integrity().empty());
    CHECK(rows_of(old, "SELECT count(*), sum(length(note)), max(id) FROM many") ==
          std::vector<std::string>{"901|29000|1000"});

    std::string rows;
    for (const std::string& row : rows_of(old, "SELECT * FROM every_type_view")) rows += row + "\n";
    CHECK(rows == read_file(FIXTURES "/format-1.out"));

    Connection fresh = Database().connect();
    fresh.execute(read_file(FIXTURES "/format-1.sql"));
    for (Connection* connection : {&old, &fresh}) {
        CHECK(state_of(*connection, "INSERT INTO many VALUES (1000)") == "23505");
        connection->execute("DELETE FROM every_type WHERE b; INSERT INTO many VALUES (10), (2000)");
    }
    CHECK((contents_of(old) == contents_of(fresh)));
    CHECK(old.check_integrity().empty());
}

TEST_CASE("a file of format 2 opens, has its rows and rules, and takes more") {
    const Scratch scratch;
    std::filesystem::copy(FIXTURES "/format-2.db", scratch / "old");
    Connection old = Database(scratch / "old").connect();
    CHECK(old.check_integrity().empty());

    std::string rows;
    for (const std::string table : {"every_type", "sealed_digest", "visitor", "word", "nearest"}) {
        for (const std::string& row : rows_of(old, "SELECT * FROM " + table + " ORDER BY 1"))
            rows += row + "\n";
    }
    CHECK(rows == read_file(FIXTURES "/format-2.out"));
    CHECK(rows_of(old, "SELECT * FROM every_type_sealed") == rows_of(old, "SELECT * FROM every_type"));

    Connection fresh = Database().connect();
    fresh.execute(read_file(FIXTURES "/format-2.sql"));
    CHECK(rows_of(old, "SHOW DEFINITIONS") == rows_of(fresh, "SHOW DEFINITIONS"));
    for (Connection* connection : {&old, &fresh}) {
        CHECK(rows_of(*connection, "SELECT tag FROM sealed WHERE id = 2902") ==
              std::vector<std::string>{"revised"});
        CHECK(state_of(*connection, "INSERT INTO sealed VALUES (2902)") == "23505");
        CHECK(state_of(*connection, "INSERT INTO visitor (email, nickname) VALUES ('c@d', 'c')") == "23514");
        CHECK(state_of(*connection, "INSERT INTO visitor (email, visits) VALUES ('c@d', 2)") == "23505");
        // The machine's ICU and tzdata need not be those that made the file.
        connection->execute(R"(
            REINDEX TABLE word;
            INSERT INTO word VALUES (3, 'ZEBRA', '2025-01-01');
            INSERT INTO visitor (email, nickname, visits) VALUES ('cy@example.org', 'cy', 2);
            UPDATE sealed SET later = 'changed' WHERE id % 7 = 2;
            DELETE FROM sealed WHERE id < 1200)");
        CHECK(rows_of(*connection, "SELECT count(*) FROM word WHERE spelling = 'Zebra'") ==
              std::vector<std::string>{"2"});
    }
    CHECK((contents_of(old) == contents_of(fresh)));
    CHECK(old.check_integrity().empty());
}

}  // namespace sortie::testing
