// Each statement here meets a fault at each of its steps in turn.

#include "tests/durability/failing_allocator.hpp"
#include "tests/durability/faults.hpp"
#include "tests/durability/simulated_disk.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {

constexpr const char* kFaultSchema = R"(
    CREATE TABLE t (id int PRIMARY KEY, kind int, note text);
    INSERT INTO t SELECT i, i % 7, repeat(md5(i::text), CASE WHEN i = 5 THEN 400 ELSE 20 END) FROM generate_series(1, 200) g(i);
    CREATE VIEW v AS SELECT kind, count(*) FROM t GROUP BY 1)";

constexpr std::array kFaultedStatements{
    "INSERT INTO t SELECT id + 1000, kind, note FROM t WHERE kind = 1",
    "UPDATE t SET note = upper(u.n) FROM (VALUES (5, 'x'), (9, 'y')) u(i, n) WHERE id = i",
    "DELETE FROM t WHERE id < 50",
    "CREATE INDEX ON t (kind DESC, id)",
    "DROP TABLE t CASCADE",
    "COPY t FROM 'in.csv' CSV",
    "COPY (SELECT * FROM t ORDER BY note) TO 'out.csv' CSV",
    "CREATE TABLE u AS SELECT kind, md5(string_agg(DISTINCT note, '' ORDER BY note)) FROM t GROUP BY 1",
    "CREATE TABLE u AS SELECT a.id, rank() OVER (ORDER BY b.note) FROM t a JOIN t b USING (note)",
    "VACUUM ANALYZE",
    "VACUUM INTO 'copy of the simulated database'",
};

/// These also run with force_parallel, with force_spill, and with both.
constexpr std::array kForcedStatements{
    "INSERT INTO t SELECT id + 1000, kind, note FROM t WHERE kind = 1",
    "COPY t FROM 'in.csv' CSV",
    "COPY (SELECT id, left(note, 9) FROM t ORDER BY note) TO 'out.csv' CSV",
    "CREATE TABLE u AS SELECT kind, max(left(note, 40)), sum(id * 0.5) FROM t GROUP BY 1",
    "CREATE TABLE u AS SELECT id, rank() OVER (PARTITION BY kind ORDER BY id) FROM t WHERE id < 60",
    "CREATE TABLE u AS WITH w AS (SELECT id, kind FROM t WHERE id < 40) SELECT a.id, count(b.id) "
    "FROM w a FULL JOIN w b ON a.id = b.kind GROUP BY 1",
    "CREATE TABLE u AS WITH w AS (SELECT id, kind FROM t WHERE id < 12) SELECT a.id, median(b.id) OVER "
    "(ORDER BY a.id) "
    "FROM w a ASOF JOIN w b ON a.kind = b.kind AND a.id >= b.id",
    "CREATE TABLE u AS WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT generate_series(n, 6) FROM r) "
    "SELECT n, count(*) FROM r GROUP BY ROLLUP (n)",
};

/// These run with force_seal. The first seals the table, and those after it work on groups.
constexpr std::array kSealingStatements{
    "INSERT INTO t SELECT id + 1000, kind, note FROM t WHERE kind = 1",
    "UPDATE s SET note = upper(note) WHERE id % 9 = 0",
    "UPDATE s SET id = -id, note = 'x' WHERE id < 50",
    "DELETE FROM s WHERE id % 4 > 0",
    "CREATE TABLE u AS SELECT * FROM s WHERE id BETWEEN 20 AND 40 ORDER BY id DESC",
    "VACUUM ANALYZE",
};
constexpr const char* kSealing = "SET force_seal = on";
constexpr const char* kSealedSchema = R"(
    SET force_seal = on;
    CREATE TABLE s (id int PRIMARY KEY, note text);
    INSERT INTO s SELECT id, left(note, 600) FROM t WHERE id <= 120;
    UPDATE s SET note = 'revised' WHERE id = 30)";

/// These run on a database of their own, whose views show its sequence and its schema.
constexpr std::array kApplicationStatements{
    "INSERT INTO a (name) SELECT 'n' || i FROM generate_series(5, 15) i ON CONFLICT (lower(name)) DO UPDATE "
    "SET n = a.n + 1 RETURNING *",
    "ALTER TABLE a ADD c text DEFAULT 'c', DROP data, ADD CHECK (n < 9)",
    "ALTER TABLE a ALTER n TYPE numeric USING n * 0.5",
    "ALTER TABLE a RENAME name TO title",
    "CREATE INDEX ON a ((data ->> 'k')) WHERE name > 'N2'",
    "SELECT setval('a_id_seq', 99)",
    "CREATE TEMP TABLE b AS SELECT jsonb_agg(data), now() AT TIME ZONE 'Europe/Oslo' IS NULL FROM a",
};
constexpr const char* kApplication = "SET timezone = 'Asia/Tokyo'";
constexpr const char* kApplicationSchema = R"(
    CREATE TABLE a (id serial PRIMARY KEY, name text CHECK (name <> ''), n int DEFAULT 1, data jsonb);
    CREATE UNIQUE INDEX ON a (lower(name));
    INSERT INTO a (name, data) SELECT 'N' || i, jsonb_build_object('k', i) FROM generate_series(1, 10) i;
    CREATE VIEW v AS SELECT name, last_value FROM a, a_id_seq;
    CREATE VIEW w AS SELECT constraint_name FROM information_schema.table_constraints)";

struct FaultCase {
    std::string sql;
    std::string settings = {};

    /// Forced runs have many more steps, most of them alike, and different ones each time.
    std::size_t step() const {
        return step_between_faults() * (settings.starts_with("SET force") ? 7
                                        : settings == kApplication        ? 3
                                                                          : 1);
    }
};

std::vector<FaultCase> fault_cases() {
    std::vector<FaultCase> cases;
    cases.reserve(std::size(kFaultedStatements));
    for (const char* sql : kFaultedStatements) cases.push_back({sql});
    for (const char* sql : kForcedStatements) {
        for (const char* settings : {"SET force_parallel = on", "SET force_spill = on",
                                     "SET force_parallel = on; SET force_spill = on"})
            cases.push_back({sql, settings});
    }
    for (const char* sql : kSealingStatements) cases.push_back({sql, kSealing});
    for (const char* sql : kApplicationStatements) cases.push_back({sql, kApplication});
    cases.push_back({"DELETE FROM t WHERE id < 50", "SET synchronous_commit = off"});
    return cases;
}

/// A fresh copy of one small database, in which sorts and joins spill.
struct FaultTrial {
    static const std::string& image(const std::string& settings = {}) {
        const auto make = [](const std::string& schema) {
            SimulatedDisk disk;
            disk.open_database().connect().execute(schema);
            return disk.files[SimulatedDisk::kDatabase];
        };
        static const std::string plain = make(kFaultSchema);
        static const std::string sealed = make(std::string(kFaultSchema) + ";" + kSealedSchema);
        static const std::string application = make(kApplicationSchema);
        return settings == kSealing ? sealed : settings == kApplication ? application : plain;
    }

    explicit FaultTrial(const std::string& settings = {})
        : directory_and_free_space(settings == kSealing ? 1536 : 1024), disk(image(settings)) {
        disk.files["in.csv"] = "7001,1,a\n7002,2,\"b\"\n";
        if (!settings.empty()) connection.execute(settings);
    }

    /// The database and the exported file.
    std::string state() {
        const auto exported = disk.files.find("out.csv");
        return contents_of(connection) + (exported == disk.files.end() ? "" : exported->second);
    }

    void require_nothing_held() const {
        const MemoryStatistics memory = database.memory();
        REQUIRE(memory.used - memory.buffer_pool - memory.block_cache < directory_and_free_space);
        REQUIRE(detail::Access::instance(database).store.pool().pinned_frames() == 0);
        REQUIRE(disk.unnamed_files() == 0);
    }

    /// In bytes. Sealed tables have more segments.
    std::size_t directory_and_free_space;
    SimulatedDisk disk;
    Database database = disk.open_database({.settings = {{"work_mem", "64kB"}}});
    Connection connection = database.connect();
};

struct FaultedStatement : FaultCase {
    explicit FaultedStatement(const FaultCase& given) : FaultCase(given) {
        FaultTrial trial(settings);
        before = trial.state();
        trial.connection.execute(sql);
        after = trial.state();
    }

    /// Once the fault has gone: a statement that failed changed nothing, and can be run again.
    void require_recovery(FaultTrial& trial, const Error& error) const {
        INFO(error.what());
        if (sql.starts_with("CREATE TEMP")) return require_recovery_of_temporary(trial, error);
        trial.require_nothing_held();
        if (error.sqlstate() == "08007" ||
            (trial.disk.has_failed_a_sync && error.sqlstate() != "none" && !is_backup())) {
            REQUIRE(mentions(error_of([&] { trial.connection.execute("DROP VIEW v"); }), "close and reopen"));
            REQUIRE((trial.state() == before));
            SimulatedDisk reopened(trial.disk.files[SimulatedDisk::kDatabase]);
            Connection connection = reopened.open_database().connect();
            const std::string found = contents_of(connection);
            REQUIRE((found == before || (found == after && error.sqlstate() == "08007")));
            REQUIRE(connection.check_integrity().empty());
            return;
        }
        require_completion(trial, error);
    }

    /// A connection keeps a little for its temporary tables until it closes.
    void require_recovery_of_temporary(FaultTrial& trial, const Error& error) const {
        require_completion(trial, error);
        trial.connection = trial.database.connect();
        trial.require_nothing_held();
    }

    /// Runs the statement again if it failed.
    void require_completion(FaultTrial& trial, const Error& error) const {
        if (error.sqlstate() != "none") {
            REQUIRE((trial.state() == before));
            trial.connection.execute(sql);
        }
        REQUIRE((trial.state() == after));
        REQUIRE(trial.connection.check_integrity().empty());
    }

    bool is_backup() const { return sql.starts_with("VACUUM INTO"); }

    std::string before;
    std::string after;
};

TEST_CASE("the Nth I/O call fails, once or from then on", "[concurrent]") {
    const FaultedStatement statement(GENERATE(from_range(fault_cases())));
    const bool stays_broken = GENERATE(false, true);
    std::size_t errors = 0;
    for (std::size_t nth = 1;; nth += statement.step()) {
        CAPTURE(statement.sql, statement.settings, stays_broken, nth);
        FaultTrial trial(statement.settings);
        SimulatedDisk& disk = trial.disk;
        disk.first_failing = disk.calls + nth;
        disk.last_failing = stays_broken ? SIZE_MAX : disk.first_failing;
        const Error error = error_of([&] { trial.connection.execute(statement.sql); });
        if (disk.calls < std::exchange(disk.first_failing, SIZE_MAX)) break;
        REQUIRE((error.sqlstate() == "58030" || error.sqlstate() == "08007" || error.sqlstate() == "none"));
        errors += error.sqlstate() != "none";
        statement.require_recovery(trial, error);
    }
    CHECK(errors > 0);
}

TEST_CASE("the Nth allocation fails") {
    const FaultedStatement statement(GENERATE(from_range(fault_cases())));
    for (std::size_t nth = 1;; nth += statement.step()) {
        CAPTURE(statement.sql, statement.settings, nth);
        FaultTrial trial(statement.settings);
        fail_allocation(nth);
        const Error error = error_of([&] {
            trial.connection.execute(statement.sql);
            if (fail_allocation(0) > 0) throw Error("past", "the statement made fewer allocations");
        });
        fail_allocation(0);
        if (error.sqlstate() == "past") {
            REQUIRE(nth > 20);
            break;
        }
        REQUIRE((error.sqlstate() == "53200" || error.sqlstate() == "08007" || error.sqlstate() == "none"));
        statement.require_recovery(trial, error);
    }
}

TEST_CASE("opening a database fails cleanly at any I/O call or allocation") {
    SimulatedDisk disk(FaultTrial::image());
    const auto open = [&] { return error_of([&] { disk.open_database().connect(); }).sqlstate(); };
    REQUIRE(open() == "none");
    for (std::size_t nth = 1, calls = disk.calls; nth <= calls; ++nth) {
        disk.first_failing = disk.last_failing = disk.calls + nth;
        REQUIRE(open() == "58030");
    }
    disk.first_failing = SIZE_MAX;
    for (std::size_t nth = 1, left = 0; left == 0; ++nth) {
        const std::ptrdiff_t before = live_allocations();
        const std::string state = error_of([&] {
                                      fail_allocation(nth);
                                      disk.open_database().connect();
                                      left = fail_allocation(0);
                                  }).sqlstate();
        const std::ptrdiff_t leaked = live_allocations() - before;
        CAPTURE(nth, state);
        REQUIRE((leaked == 0 && (state == "53200" || state == "none")));
    }
    CHECK(disk.history.empty());
}

TEST_CASE("the memory limit or the disk runs out at any point") {
    const FaultedStatement statement(GENERATE(from_range(fault_cases())));
    const bool is_disk = GENERATE(false, true);
    std::string state;
    for (std::size_t spare = 0; state != "none"; spare += statement.step() * (8192 + spare / 16)) {
        CAPTURE(statement.sql, statement.settings, is_disk, spare);
        FaultTrial trial(statement.settings);
        std::optional<engine::Reservation> hog;
        if (is_disk) trial.disk.capacity = FaultTrial::image(statement.settings).size() + spare;
        if (!is_disk) hog = hog_memory(trial.database, spare + (64 << 10));
        const Error error = error_of([&] { trial.connection.execute(statement.sql); });
        state = error.sqlstate();
        hog.reset();
        trial.disk.capacity = SIZE_MAX;
        // With nothing to spare, only a small change to the catalog gets by.
        const bool may_succeed =
            spare > 0 || (is_disk && statement.sql.starts_with("DROP")) || statement.settings == kApplication;
        REQUIRE((state == (is_disk ? "53100" : "53200") || (state == "none" && may_succeed)));
        statement.require_recovery(trial, error);
    }
}

TEST_CASE("short transfers are carried on") {
    const FaultedStatement statement(GENERATE(from_range(fault_cases())));
    FaultTrial trial(statement.settings);
    trial.disk.longest_transfer = 333;
    trial.connection.execute(statement.sql);
    statement.require_recovery(trial, {"none", statement.sql});
}

TEST_CASE("where io_uring is refused, spills use plain calls and EXPLAIN says so") {
    FaultTrial trial;
    const std::string query = "SELECT * FROM t ORDER BY note";
    const std::vector<std::string> sorted = rows_of(trial.connection, query);
    CHECK(Explained(trial.connection, query).mentions(R"("Spill IO": "io_uring")"));
    trial.disk.refuses_rings = true;
    CHECK(Explained(trial.connection, query).mentions(R"("Spill IO": "sync")"));
    CHECK((rows_of(trial.connection, query) == sorted));
}

TEST_CASE("temp_file_limit is kept, and a sort of many runs opens few files") {
    SimulatedDisk disk;
    Connection connection = disk.open_database({.settings = {{"work_mem", "64kB"}}}).connect();
    const std::string query = "SELECT md5(i::text), i FROM generate_series(1, 50000) g(i) ORDER BY 1";
    connection.execute("SET temp_file_limit = '1MB'");
    CHECK(state_of(connection, query) == "53400");
    CHECK((disk.most_bytes > 1 << 19 && disk.most_bytes <= 1 << 20 && disk.unnamed_files() == 0));
    connection.execute("RESET temp_file_limit");
    CHECK(Explained(connection, query).figure("Sort", "Runs") > 30);
    CHECK(disk.most_unnamed_files <= 2);
}

}  // namespace sortie::testing
