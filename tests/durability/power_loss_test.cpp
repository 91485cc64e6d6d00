#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <thread>

#include "tests/durability/faults.hpp"
#include "tests/durability/simulated_disk.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"
#include "types/row_layout.hpp"

namespace sortie::testing {

/// Each is one transaction, apart from VACUUM, whose transactions change nothing.
constexpr const char* kMixedWorkload[] = {
    "CREATE TABLE t (id int PRIMARY KEY, note text)",
    "INSERT INTO t SELECT i, repeat('a', i) FROM generate_series(1, 300) g(i)",
    "UPDATE t SET note = repeat('long', 5000) WHERE id % 100 = 0",
    "BEGIN; CREATE TABLE big AS SELECT i, repeat('b', 7000) AS s FROM generate_series(1, 250) g(i); DELETE "
    "FROM big WHERE i > 9; COMMIT",
    "BEGIN; INSERT INTO big SELECT i, repeat('c', 7000) FROM generate_series(1, 250) g(i); DROP TABLE t; "
    "ROLLBACK",
    "DELETE FROM t WHERE id % 3 = 0",
    "BEGIN; CREATE INDEX ON big (i DESC); CREATE VIEW v AS SELECT max(id) FROM t; COMMIT",
    "UPDATE t SET id = id + 1000 WHERE id < 50",
    "BEGIN; SET force_seal = on; UPDATE t SET note = 'sealed' WHERE id = 61; RESET force_seal; COMMIT",
    "UPDATE t SET note = 'revised' WHERE id = 62",
    "DELETE FROM t WHERE id BETWEEN 100 AND 250",
    "BEGIN; CREATE SEQUENCE s; CREATE VIEW n AS SELECT * FROM s; ALTER TABLE t ADD n int DEFAULT 0 CHECK (n "
    ">= 0); COMMIT",
    "SELECT nextval('s')",
    "BEGIN; INSERT INTO t (id) VALUES (61), (-1) ON CONFLICT (id) DO UPDATE SET n = nextval('s'); SAVEPOINT "
    "p; DELETE FROM t; TRUNCATE big; ROLLBACK TO p; COMMIT",
    "CREATE INDEX ON t (length(note)) WHERE id < 1000",
    "ALTER TABLE t DROP n",
    "VACUUM",
    "DROP TABLE big",
    "INSERT INTO t VALUES (0, 'last')",
};

/// Opens the file, which must be sound and hold one of `allowed`. Returns which.
std::string require_one_of(SimulatedDisk& disk, std::span<const std::string> allowed) {
    Connection connection = disk.open_database().connect();
    REQUIRE(connection.check_integrity().empty());
    std::string contents = contents_of(connection);
    REQUIRE(std::ranges::count(allowed, contents) > 0);
    return contents;
}

std::size_t syncs_of(const SimulatedDisk& disk) {
    return static_cast<std::size_t>(
        std::ranges::count(disk.history, SimulatedDisk::Event::Kind::kSync, &SimulatedDisk::Event::kind));
}

TEST_CASE("after a power cut at any point, the file has the last commit that was synced or a later one") {
    mallopt(M_MMAP_MAX, 0);  // or every image of the file is faulted in afresh
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    // One in so many transactions has synchronous_commit on.
    const std::size_t durable_every = GENERATE(1U, 4U);
    SimulatedDisk disk;
    std::vector<std::string> states{""};
    std::vector<std::size_t> acknowledged_at;
    {
        Database database = disk.open_database();
        const engine::Reservation hog =
            hog_memory(database, 1500 << 10);  // so that uncommitted pages are evicted
        Connection connection = database.connect();
        for (const char* transaction : kMixedWorkload) {
            connection.execute(states.size() % durable_every == 0 ? "SET synchronous_commit = on"
                                                                  : "SET synchronous_commit = off");
            connection.execute(transaction);
            acknowledged_at.push_back(disk.history.size());
            states.push_back(contents_of(connection));
        }
    }
    REQUIRE(disk.history.size() > 80);

    std::mt19937 random(1);
    for (std::size_t cut = 0; cut <= disk.history.size(); cut += step_between_faults()) {
        const auto done = static_cast<std::size_t>(std::ranges::upper_bound(acknowledged_at, cut) -
                                                   acknowledged_at.begin());
        const std::size_t durable = cut == disk.history.size() ? done : done / durable_every * durable_every;
        const std::span<const std::string> possible =
            std::span(states).first(std::min(done + 2, states.size()));

        SimulatedDisk killed(disk.after_kill(cut));
        require_one_of(killed, possible.subspan(done));
        for (int outcome = 0; outcome < 3; ++outcome) {
            CAPTURE(durable_every, cut, done, outcome);
            SimulatedDisk survivor(disk.after_power_cut(cut, random));
            const std::string found = require_one_of(survivor, possible.subspan(durable));

            // The power may fail again during the first write after that.
            survivor.open_database().connect().execute("CREATE TABLE z AS SELECT 1");
            SimulatedDisk again(survivor.after_power_cut(random() % survivor.history.size(), random));
            require_one_of(again, std::array{found, found + "z with 0 indexes\n1\n"});
        }
    }
}

TEST_CASE(
    "the pages of a lost commit do not stand in for those of the next, which has the same places and epoch") {
    SimulatedDisk first;
    first.open_database().connect().execute("CREATE TABLE t AS SELECT 1 AS i");
    const auto insert = [](SimulatedDisk& disk, int value) {
        disk.open_database().connect().execute("INSERT INTO t VALUES ($1)", value);
        return disk.files[SimulatedDisk::kDatabase];
    };
    const std::string before = first.files[SimulatedDisk::kDatabase];
    SimulatedDisk lost(before);
    SimulatedDisk next(before);
    // Of the first only the pages arrived, and of the second only the header that comes before its sync.
    std::string file = insert(lost, 2).replace(0, 2 * engine::kPageBytes, before, 0, 2 * engine::kPageBytes);
    insert(next, 3);
    const SimulatedDisk::Event& header = next.history.at(next.history.size() - 3);
    REQUIRE(header.offset < 2 * engine::kPageBytes);
    SimulatedDisk mixed(file.replace(header.offset, header.bytes.size(), header.bytes));
    require_one_of(mixed, std::array<std::string, 1>{"t with 0 indexes\n1\n"});
}

TEST_CASE("a small commit takes one sync, a relaxed one none, and a long tail of those is synced") {
    SimulatedDisk disk;
    Connection connection = disk.open_database().connect();
    connection.execute("CREATE TABLE t (i int PRIMARY KEY, s text)");
    const auto syncs_for = [&](int commits) {
        const std::size_t before = syncs_of(disk);
        for (int i = 0; i < commits; ++i) connection.execute("INSERT INTO t SELECT count(*) FROM t");
        return syncs_of(disk) - before;
    };
    CHECK(syncs_for(10) == 10);
    connection.execute("SET synchronous_commit = off");
    CHECK(syncs_for(500) == 0);
    CHECK(syncs_for(1000) == 1);
}

TEST_CASE("a format 1 file is moved on by its first commit, whenever the power fails") {
    const std::string old = read_file(FIXTURES "/format-1.db");
    SimulatedDisk disk(old);
    std::vector<std::string> states;
    {
        Connection connection = disk.open_database().connect();
        states.push_back(contents_of(connection));
        REQUIRE((connection.check_integrity().empty() && disk.history.empty()));
        connection.execute("SET force_seal = on; DELETE FROM many WHERE id < 9");
        states.push_back(contents_of(connection));
    }
    // As the first release would judge it.
    const auto is_refused = [](const std::string& file) {
        return std::ranges::any_of(std::array{std::size_t{0}, engine::kPageBytes}, [&](std::size_t slot) {
            const auto bytes = std::as_bytes(std::span(file)).subspan(slot);
            return file[slot + 12] > 1 &&
                   engine::load<std::uint64_t>(&bytes[88]) == engine::checksum(bytes.first(88));
        });
    };
    std::mt19937 random(4);
    for (std::size_t trial = 0; trial < 8 * (disk.history.size() + 1); ++trial) {
        SimulatedDisk survivor(disk.after_power_cut(trial / 8, random));
        const bool is_new = require_one_of(survivor, states) == states[1];
        CHECK((is_refused(survivor.files[SimulatedDisk::kDatabase]) || !is_new));
    }
}

[[noreturn]] void commit_until_killed(const std::string& path, int acknowledgements, bool is_relaxed) {
    try {
        Connection connection = Database(path, {.memory_limit = 8 << 20, .threads = 1}).connect();
        connection.execute(is_relaxed ? "SET synchronous_commit = off" : "SET synchronous_commit = on");
        for (int round = connection.query("SELECT coalesce(max(round), 0) FROM t").value<int>() + 1;;
             ++round) {
            Transaction transaction = connection.transaction();
            connection.execute("DELETE FROM t WHERE round < $1 - 2", round);
            connection.execute("INSERT INTO t SELECT $1, md5(i::text) FROM generate_series(1, 500) g(i)",
                               round);
            transaction.commit();
            if (write(acknowledgements, &round, sizeof round) < 0) break;
        }
    } catch (const Error& error) {
        std::fputs(error.what(), stderr);
    }
    _exit(1);
}

TEST_CASE("a process that is killed keeps its acknowledged commits, and locks others out until then") {
    const Scratch scratch;
    const std::string path = scratch / "db";
    Database(path).connect().execute("CREATE TABLE t (round int, key text, UNIQUE (key, round))");
    for (int kill_number = 0; kill_number < 12; ++kill_number) {
        int ends[2];
        REQUIRE(pipe(ends) == 0);
        const pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0) commit_until_killed(path, ends[1], kill_number % 2 == 1);
        close(ends[1]);

        int acknowledged = 0;
        CHECK(read(ends[0], &acknowledged, sizeof acknowledged) > 0);
        if (kill_number == 0)
            CHECK(mentions(error_of([&] { Database(path, {.read_only = true}); }), "is in use"));
        std::this_thread::sleep_for(std::chrono::microseconds(700 * kill_number));
        kill(child, SIGKILL);
        while (read(ends[0], &acknowledged, sizeof acknowledged) > 0) continue;
        close(ends[0]);

        Connection connection = Database(path).connect();
        waitpid(child, nullptr, 0);
        const int last = connection.query("SELECT max(round) FROM t").value<int>();
        CHECK((last == acknowledged || last == acknowledged + 1));
        CHECK(connection.query("SELECT count(*) FROM t").value<int>() == 500 * std::min(last, 3));
        CHECK(connection.check_integrity().empty());
    }
    CHECK(scratch.file_count() == 1);
}

}  // namespace sortie::testing
