// Changes bytes of a sound database, mends the checksums so that the decoders meet the changes, and then
// reads and writes everything. Any error is fine; a crash, a leak or a hang is not.

#include <fuzzer/FuzzedDataProvider.h>

#include "storage/buffer/page_file.hpp"
#include "tests/durability/simulated_disk.hpp"
#include "types/row_layout.hpp"

namespace sortie::testing {
namespace {

using namespace engine;

/// A small database, and statements that go through all its pages. Each has one kind of table, so that a run
/// spends little time on pages that are sound.
struct Subject {
    std::string script;
    std::vector<const char*> exercises;
};

const std::string kKindsScript = R"(
    CREATE TABLE t (b bool, i2 int2, f4 real, f8 float8, n numeric, fixed numeric(7,2), v varchar(5), x bytea,
                    d date, ts timestamp, iv interval, a numeric[], texts text[]);
    INSERT INTO t SELECT i > 1, i, i, i, i / 3.0, i, 'é' || i, '\x01', date '2024-01-01' + i,
        timestamp '2024-01-01' + i * interval '1 hour', i * interval '1 day', ARRAY[1.5, i], ARRAY['a', NULL]
    FROM generate_series(1, 3) g(i);)";

const Subject kSubjects[] = {
    {kKindsScript + "CREATE INDEX ON t (n DESC, d, a)",
     {"COPY (SELECT n + fixed, round(n), n::float8, d + 1, ts + iv, upper(v), a[1] FROM t ORDER BY n, iv, a) "
      "TO STDOUT",
      "COPY (SELECT max(n), avg(fixed), min(ts), count(DISTINCT v) FROM t WHERE n > 0.5 AND d < "
      "'2025-01-01') TO STDOUT",
      "INSERT INTO t SELECT * FROM t"}},
    {R"(CREATE TABLE t (id int PRIMARY KEY, key text DEFAULT 'k', note text);
        INSERT INTO t SELECT i, repeat('k', 1500) || i, repeat('x', CASE WHEN i < 3 THEN 9000 ELSE 1 END)
        FROM generate_series(1, 9) g(i);
        CREATE INDEX ON t (key);
        DELETE FROM t WHERE id IN (1, 5);
        CREATE VIEW v AS SELECT id FROM t)",
     {"COPY (SELECT * FROM t JOIN v USING (id) WHERE key > 'k' ORDER BY key DESC) TO STDOUT",
      "SELECT note FROM t WHERE id = 2",
      "INSERT INTO t SELECT i, repeat('k', 1500), repeat('y', 9000) FROM generate_series(10, 13) g(i)",
      "UPDATE t SET id = id + 20, note = note || 'z' WHERE id < 8", "DELETE FROM t WHERE id > 8"}},
    {kKindsScript + R"(
        ALTER TABLE t RENAME TO kinds;
        SET force_seal = on;
        CREATE TABLE t AS SELECT generate_series(1, 20) AS id, * FROM kinds;
        DROP TABLE kinds;
        CREATE INDEX ON t (id);
        UPDATE t SET v = NULL, f8 = NULL WHERE id % 9 = 0;
        DELETE FROM t WHERE id = 4)",
     {"COPY (SELECT n + fixed, d + 1, ts + iv, i2 * i2, f4 * 2 FROM t WHERE id = 9 OR fixed < 3 ORDER BY 1) "
      "TO STDOUT",
      "COPY (SELECT * FROM t WHERE id > 17 ORDER BY id DESC) TO STDOUT",
      "UPDATE t SET n = n + 1, v = 'w' WHERE id > 8", "DELETE FROM t WHERE id % 3 > 0"}},
    {R"(SET force_seal = on;
        CREATE TABLE t AS SELECT i / 90 * 999 AS runs, i % 3 * (i % 3) * 99999 + i % 3 % 2 AS few, 'k' || i % 4 AS word,
            repeat('the symbols ', 20) || i AS line FROM generate_series(1, 400) g(i))",
     {"COPY (SELECT word, max(line), sum(few) FROM t WHERE runs > 0 AND line LIKE '%s 1%' GROUP BY 1) TO "
      "STDOUT",
      "SELECT line, word FROM t WHERE few > 0 ORDER BY runs DESC LIMIT 1",
      "UPDATE t SET line = line || '!'"}},
};

struct Seed {
    explicit Seed(const Subject& subject) : exercises{"COPY t TO STDOUT", "SHOW STORAGE", "CHECK DATABASE"} {
        exercises.insert(exercises.end(), subject.exercises.begin(), subject.exercises.end());
        exercises.insert(exercises.end(), {"VACUUM ANALYZE", "DROP TABLE t CASCADE"});
        SimulatedDisk disk;
        disk.open_database().connect().execute(subject.script + "; VACUUM INTO 'seed copy'");
        file = disk.files["seed copy"];
        // Most of a page is zeros or filler, where a change would be wasted.
        constexpr std::size_t kReach = 8;
        for (std::size_t at = 0; at + kReach < file.size(); ++at) {
            const std::string_view near =
                std::string_view(file).substr(at - std::min(at, kReach / 2), kReach);
            if (near.find_first_not_of(near[0]) != std::string_view::npos) targets.push_back(at);
        }
    }

    std::vector<const char*> exercises;
    std::string file;
    std::vector<std::size_t> targets;
};

void mend_checksum(std::string& file, std::size_t place) {
    std::byte* page = reinterpret_cast<std::byte*>(file.data()) + place * kPageBytes;
    if (place >= kFirstPlace) return store(page, page_checksum(page, static_cast<Place>(place)));
    auto header = load<FileHeader>(page);
    header.set_checksums();
    store(page, header);
}

void exercise(std::string file, std::span<const char* const> statements) {
    SimulatedDisk disk(std::move(file));
    disk.capacity = 16 * kMiB;
    Connection connection = disk.open_database().connect();
    connection.on_copy_output([](std::string_view) {});
    connection.tables();
    for (const char* statement : statements) {
        try {
            connection.execute(statement);
        } catch (const Error&) {
            continue;
        }
    }
}

}  // namespace
}  // namespace sortie::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace sortie::testing;
    static const std::vector<Seed> seeds(std::begin(kSubjects), std::end(kSubjects));
    FuzzedDataProvider input(data, size);
    const Seed& seed = seeds[input.ConsumeIntegralInRange<std::size_t>(0, seeds.size() - 1)];
    std::string file = seed.file;
    while (input.remaining_bytes() > 0) {
        const std::size_t at = seed.targets[input.ConsumeIntegral<std::uint16_t>() % seed.targets.size()];
        const std::string bytes = input.ConsumeBytesAsString(input.ConsumeIntegralInRange<std::size_t>(1, 4));
        file.replace(at, bytes.size(), bytes);
        mend_checksum(file, at / kPageBytes);
    }
    try {
        exercise(std::move(file), seed.exercises);
    } catch (const sortie::Error&) {
        return 0;  // it was refused on opening
    }
    return 0;
}
