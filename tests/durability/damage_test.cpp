#include <fmt/format.h>

#include "storage/buffer/page_file.hpp"
#include "storage/pager/segment.hpp"
#include "tests/durability/simulated_disk.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"
#include "types/row_layout.hpp"

namespace sortie::testing {

using engine::kPageBytes;

std::string packed_database() {
    SimulatedDisk disk;
    disk.open_database().connect().execute(R"(
        CREATE TABLE t (id int PRIMARY KEY, note text);
        INSERT INTO t SELECT i, repeat('x', CASE WHEN i = 7 THEN 20000 ELSE 30 END) FROM generate_series(1, 900) g(i);
        SET force_seal = on;
        CREATE TABLE s AS SELECT i, md5(i::text) FROM generate_series(1, 2500) g(i);
        UPDATE s SET md5 = NULL WHERE i = 8;
        VACUUM INTO 'packed copy')");
    return disk.files["packed copy"];
}

TEST_CASE("a file that is foreign, newer, truncated or without a header is refused by name and left alone") {
    const std::string sound = packed_database();
    std::string newer = sound;
    std::string headless = sound;
    for (const std::size_t copy : {std::size_t{0}, kPageBytes}) {
        newer[copy + offsetof(engine::FileHeader, version)] = 3;
        headless[copy + offsetof(engine::FileHeader, epoch)] ^= 1;
    }
    const std::pair<std::string, std::string> files[] = {
        {"id,name\n1,a\n", "is not a sortie database"},
        {"SQLite format 3" + std::string(20000, '\0'), "is not a sortie database"},
        {newer, "has file format version 3"},
        {sound.substr(0, sound.size() - 1), "is truncated"},
        {sound.substr(0, 600), "is truncated"},
        {headless, "is damaged"},
        {sound.substr(0, 2 * kPageBytes) + std::string(sound.size(), '\0'), "is damaged"},
    };
    const Scratch scratch;
    for (const auto& [content, cause] : files) {
        const std::string path = scratch.write("suspect", content);
        const Error error = error_of([&] { Database(path).connect().execute("CREATE TABLE u (i int)"); });
        INFO(error.what());
        CHECK(mentions(error, "suspect\" " + cause));
        CHECK((scratch.read("suspect") == content));
    }
    CHECK(STATE_OF(Database(scratch / "missing", {.read_only = true})) == "58P01");
}

TEST_CASE("damage to any page is noticed, and never gives a wrong answer") {
    const std::string sound = packed_database();
    SimulatedDisk original(sound);
    Connection reference = original.open_database().connect();
    const std::string expected = contents_of(reference);

    std::mt19937 random(2);
    for (std::size_t page = 0; page < sound.size() / kPageBytes; ++page) {
        for (const bool is_misplaced : {false, true}) {
            CAPTURE(page, is_misplaced);
            std::string damaged = sound;
            if (is_misplaced) {
                damaged.replace(page * kPageBytes, kPageBytes, sound, (page == 2 ? 3 : 2) * kPageBytes,
                                kPageBytes);
            } else {
                damaged[page * kPageBytes +
                        random() % (page < 2 ? sizeof(engine::FileHeader) : kPageBytes)] ^= 4;
            }
            SimulatedDisk disk(damaged);
            const Error error = error_of([&] {
                Connection connection = disk.open_database().connect();
                const bool is_right = contents_of(connection) == expected;
                REQUIRE(is_right);
                connection.execute("CHECK DATABASE");
            });
            // The other header stands in for a damaged one.
            CHECK(error.sqlstate() == (page < 2 ? "none" : "XX001"));
            CHECK(disk.history.empty());
        }
    }
}

/// Changes one byte, and mends the checksum of its page.
void forge(std::string& file, std::size_t at, char byte) {
    file.at(at) = byte;
    auto* page = reinterpret_cast<std::byte*>(file.data()) + at / kPageBytes * kPageBytes;
    engine::store(page, engine::page_checksum(page, static_cast<engine::Place>(at / kPageBytes)));
}

TEST_CASE("a forged numeric of more than 38 digits is refused, wherever it lies") {
    SimulatedDisk disk;
    disk.open_database().connect().execute(R"(
        CREATE TABLE t AS SELECT 6382179::numeric AS n, ARRAY[6382179::numeric] AS a, repeat('x', i) AS s
        FROM (VALUES (1), (9000)) v(i); VACUUM INTO 'forged copy')");
    const std::string sound = disk.files["forged copy"];
    const std::string digits("cba\0\0\0\0\0", 8);
    int forgeries = 0;
    for (std::size_t at = 0; (at = sound.find(digits, at + 1)) != std::string::npos; ++forgeries) {
        std::string file = sound;
        forge(file, at + 15, 0x7F);
        SimulatedDisk forged(file);
        CHECK(STATE_OF(forged.open_database().connect().execute("SELECT n, a[1] FROM t ORDER BY 1, 2")) ==
              "XX001");
    }
    CHECK(forgeries == 5);  // in two rows, in their arrays, and in the statistics
}

TEST_CASE("an updated row whose place is forged to be no page is refused") {
    SimulatedDisk disk;
    disk.open_database().connect().execute(R"(
        SET force_seal = on; CREATE TABLE t AS SELECT i, 0 AS n FROM generate_series(0, 99) g(i);
        SET force_seal = off; UPDATE t SET n = 1 WHERE i = 79; UPDATE t SET n = 1 WHERE i = 69;
        CREATE INDEX ON t (i))");
    std::string file = disk.files[SimulatedDisk::kDatabase];
    const std::string entry("\0\0\0\0\0\x45\0\0\0\0\0\1", 12);  // row 69 is in slot 1 of page 0
    for (std::size_t at = 0; (at = file.find(entry, at + 1)) != std::string::npos;) {
        for (std::size_t byte = 6; byte < 10; ++byte) forge(file, at + byte, '\xFF');
    }
    SimulatedDisk forged(file);
    const char* statement = GENERATE("SELECT sum(n) FROM t", "DELETE FROM t WHERE i = 69");
    CHECK(STATE_OF(forged.open_database().connect().execute(statement)) == "XX001");
}

TEST_CASE("a page that is forged to be older than every commit is not taken for free space") {
    std::string file = packed_database();
    const std::size_t page = file.find(std::string("\x27\0\0\0", 4) + std::string(30, 'x')) / kPageBytes;
    const auto* bytes = reinterpret_cast<const std::byte*>(file.data());
    const engine::Epoch epoch = engine::load<engine::PageStamp>(bytes + page * kPageBytes).epoch;
    int references = 0;
    for (std::size_t at = 0; at < file.size(); at += sizeof(engine::PageRef)) {
        const auto ref = engine::load<engine::PageRef>(bytes + at);
        if (ref.place != page || ref.epoch != epoch) continue;
        forge(file, at + offsetof(engine::PageRef, epoch), 0);
        ++references;
    }
    REQUIRE(references == 1);
    forge(file, page * kPageBytes + offsetof(engine::PageStamp, epoch), 0);

    SimulatedDisk forged(file);
    Connection connection = forged.open_database().connect();
    connection.execute("CREATE TABLE copy AS SELECT * FROM t");
    CHECK(rows_of(connection, "SELECT count(*), sum(id) FROM t") == std::vector<std::string>{"900|405450"});
}

TEST_CASE("deleting more rows than a forged count is refused, and the file still opens") {
    SimulatedDisk disk;
    disk.open_database().connect().execute(fmt::format(
        "SET force_seal = {}; CREATE TABLE t AS SELECT -i AS i FROM generate_series(1, 777) g(i); "
        "VACUUM INTO 'forged copy'",
        GENERATE("off", "on")));
    std::string file = disk.files["forged copy"];
    const auto* bytes = reinterpret_cast<const std::byte*>(file.data());
    for (std::size_t at = 0; at + sizeof(engine::Segment) <= file.size(); at += alignof(engine::Segment)) {
        const auto segment = engine::load<engine::Segment>(bytes + at);
        if (segment.rows == 777 && segment.root.place != 0 && engine::is_well_formed(segment))
            forge(file, at + offsetof(engine::Segment, rows) + 1, 0);
    }
    SimulatedDisk forged(file);
    CHECK(STATE_OF(forged.open_database().connect().execute("DELETE FROM t WHERE i < -5")) == "XX001");
    CHECK(forged.open_database().connect().query("SELECT min(i) FROM t").value<int>() == -777);
}

TEST_CASE("the check finds a row that its index does not match, though every checksum is right") {
    std::string file = packed_database();
    const std::size_t note = file.find(std::string("\x27\0\0\0", 4) + std::string(30, 'x'));
    REQUIRE(note != std::string::npos);
    forge(file, note - sizeof(std::int32_t) + 2, 1);  // the id before it

    SimulatedDisk disk(file);
    const std::vector<std::string> faults = disk.open_database().connect().check_integrity();
    REQUIRE(faults.size() == 1);
    CHECK_THAT(faults[0], Catch::Matchers::StartsWith("index \"t_pkey\""));
}

TEST_CASE("damage to the last commit's pages is damage, and not a commit that never arrived") {
    SimulatedDisk disk;
    disk.open_database().connect().execute(fmt::format(
        "CREATE TABLE t (s text); SET synchronous_commit = {}; INSERT INTO t VALUES ('the last row')",
        GENERATE("on", "off")));
    std::string file = disk.files[SimulatedDisk::kDatabase];
    file.at(file.find("the last row")) ^= 1;
    SimulatedDisk damaged(file);
    CHECK(STATE_OF(damaged.open_database().connect().execute("SELECT * FROM t")) == "XX001");
}

TEST_CASE("the check finds a group whose bounds would hide a row") {
    SimulatedDisk disk;
    disk.open_database().connect().execute(
        "SET force_seal = on; CREATE TABLE t AS SELECT 'value ' || i AS s FROM generate_series(1, 2) g(i)");
    std::string file = disk.files[SimulatedDisk::kDatabase];
    const std::size_t bounds = file.find("value 1" + std::string(17, '\0') + "value 2");
    REQUIRE(bounds != std::string::npos);
    forge(file, bounds + 30, '1');
    SimulatedDisk forged(file);
    const std::vector<std::string> faults = forged.open_database().connect().check_integrity();
    REQUIRE(faults.size() == 1);
    CHECK_THAT(faults[0], Catch::Matchers::Contains("outside its bounds"));
}

TEST_CASE("a description's unknown field is passed over if its tag is even, and refused if it is odd") {
    SimulatedDisk disk;
    disk.open_database().connect().execute(
        "SET force_seal = on; CREATE TABLE t AS SELECT 1; VACUUM INTO 'tagged copy'");
    std::string file = disk.files["tagged copy"];
    const std::size_t tag = file.find(std::string("\1\0\x10\0\0\0\3\0\0\0", 10));
    const auto state_with = [&](char number) {
        forge(file, tag, number);
        SimulatedDisk forged(file);
        return STATE_OF(forged.open_database().connect().execute("SELECT * FROM t"));
    };
    CHECK(state_with(98) == "none");
    CHECK(state_with(99) == "0A000");
}

}  // namespace sortie::testing
