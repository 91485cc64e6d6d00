#include <atomic>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {

TEST_CASE("a pure function is folded and shared") {
    Connection connection = Database().connect();
    const Purity purity = GENERATE(Purity::kUnknown, Purity::kPure, Purity::kPureAndThreadSafe);
    const bool is_pure = purity != Purity::kUnknown;
    std::atomic<int> calls = 0;
    connection.create_function(
        "twice",
        [&](int i) {
            ++calls;
            if (i < 0) throw std::range_error("negative");
            return 2 * i;
        },
        purity);
    const auto calls_of = [&](const char* sql, const char* answer) {
        calls = 0;
        CHECK(rows_of(connection, sql) == std::vector<std::string>{answer});
        return calls.load();
    };
    CHECK(calls_of("SELECT sum(i + twice(5)) FROM generate_series(1, 100) g(i)", "6050") ==
          (is_pure ? 1 : 100));
    CHECK(calls_of("SELECT sum(twice(i)), max(twice(i) + 1) FROM generate_series(1, 100) g(i)",
                   "10100|201") == (is_pure ? 100 : 200));
    calls_of("SELECT CASE WHEN i > 1 THEN twice(-1) END FROM generate_series(1, 1) g(i)", "NULL");
    CHECK(state_of(connection, "SELECT twice(-1)") == "38000");
    // Another connection could not keep it up.
    CHECK(state_of(connection, "CREATE TABLE t (i int); CREATE INDEX ON t (twice(i))") == "42P17");
}

TEST_CASE("a function that is not thread-safe stays on the statement's thread") {
    Connection connection = Database({.threads = 3}).connect();
    const std::thread::id own = std::this_thread::get_id();
    connection.create_function(
        "here",
        [own](std::int64_t i) {
            if (std::this_thread::get_id() != own) throw std::logic_error("called on a worker");
            return i;
        },
        Purity::kPure);
    connection.execute(
        "CREATE TABLE t AS SELECT i::bigint, i % 50 AS k FROM generate_series(1, 20000) g(i); SET "
        "force_parallel = on");
    connection.execute(GENERATE("", "SET force_spill = on"));
    for (const char* sql : {
             "SELECT count(*) FROM t a JOIN t b ON here(a.i) = here(b.i)",
             "SELECT count(*) FROM t a FULL JOIN t b ON a.i = here(b.i) AND here(a.k) <= b.k",
             "SELECT count(*) FROM t a ASOF JOIN t b ON a.k = b.k AND here(a.i) >= here(b.i)",
             "SELECT count(*) FROM t a JOIN t b ON here(a.i) >= b.i AND a.i < here(b.i) + 1",
             "SELECT count(*) FROM t a WHERE here(i) IN (SELECT here(i) FROM t)",
             "SELECT sum((SELECT count(here(b.i)) FROM t b WHERE here(b.i) = a.i)) FROM t a",
             "SELECT count(DISTINCT here(i)) FROM t WHERE here(k) >= 0",
             "SELECT max(r) FROM (SELECT rank() OVER (ORDER BY here(i)) AS r FROM t) s",
             "WITH c AS MATERIALIZED (SELECT here(i) AS i FROM t) SELECT count(*) FROM c JOIN c d USING (i)",
         }) {
        INFO(sql);
        CHECK(connection.query(sql).value<int>() == 20000);
    }
    CHECK(connection.execute(
              "CREATE TABLE u (i bigint CHECK (here(i) > 0), j bigint DEFAULT here(random()::int));"
              "INSERT INTO u (i) SELECT i FROM t; UPDATE u SET i = here(i) + 1") == 20000);
}

TEST_CASE("a thread-safe function runs on the workers") {
    Connection connection = Database({.threads = 2, .settings = {{"force_parallel", "on"}}}).connect();
    const std::thread::id own = std::this_thread::get_id();
    std::atomic<bool> has_run_elsewhere = false;
    connection.create_function(
        "meet",
        [&](int i) {
            if (std::this_thread::get_id() != own) has_run_elsewhere = true;
            // Gives a worker the time to wake.
            if (!has_run_elsewhere) std::this_thread::sleep_for(std::chrono::milliseconds(5));
            return i;
        },
        Purity::kPureAndThreadSafe);
    CHECK(connection.query("SELECT sum(meet(i)) FROM generate_series(1, 2000) g(i)").value<int>() == 2001000);
    CHECK(has_run_elsewhere);
}

}  // namespace sortie::testing
