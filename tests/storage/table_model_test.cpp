#include <map>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {
namespace {

struct ModelRow {
    std::string key;
    std::size_t filler;
};
using Model = std::map<int, ModelRow>;

class RandomChanges {
public:
    explicit RandomChanges(unsigned seed) : random_(seed) {}

    int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }

    void change(Connection& connection, Model& model) {
        const int low = below(3000);
        const int high = low + below(below(8) == 0 ? 1500 : 40);
        const std::ranges::subrange rows(model.lower_bound(low), model.upper_bound(high));
        const int kind = below(4);
        if (kind == 0) {
            REQUIRE(std::cmp_equal(connection.execute("DELETE FROM t WHERE id BETWEEN $1 AND $2", low, high),
                                   std::ranges::distance(rows)));
            model.erase(rows.begin(), rows.end());
        } else if (kind == 1) {
            const ModelRow changed = row();
            connection.execute("UPDATE t SET key = $1, filler = repeat('f', $2) WHERE id BETWEEN $3 AND $4",
                               changed.key, changed.filler, low, high);
            for (auto& entry : rows) entry.second = changed;
        } else {
            Appender appender = connection.appender("t");
            for (int id = high; id >= low; --id) {
                const auto [added, is_new] = model.try_emplace(id, row());
                if (is_new) appender.append(id, added->second.key, std::string(added->second.filler, 'f'));
            }
            appender.finish();
        }
    }

private:
    /// Long keys make tall trees, and long fillers overflow.
    ModelRow row() {
        const auto length = [&](int usual, int rare) {
            return static_cast<std::size_t>(below(below(12) == 0 ? rare : usual));
        };
        return {std::string(length(3, 2600), 'k') + std::to_string(below(500)), length(100, 20000)};
    }

    std::mt19937 random_;
};

void require_agreement(Connection& connection, const Model& model) {
    std::multimap<std::string, std::string> by_key;
    for (const auto& [id, row] : model)
        by_key.emplace(row.key, std::to_string(id) + "|" + std::to_string(row.filler));
    std::vector<std::string> expected;
    for (auto entry = by_key.lower_bound("k"); entry != by_key.end(); ++entry)
        expected.push_back(entry->second);
    REQUIRE((rows_of(connection, "SELECT id, length(filler) FROM t WHERE key >= 'k' ORDER BY key, id") ==
             expected));
    REQUIRE(connection.query("SELECT count(*) FROM t").value<std::size_t>() == model.size());
    REQUIRE(connection.check_integrity().empty());
}

}  // namespace

TEST_CASE("a table and its indexes agree with a map through random changes, rollbacks and reopening") {
    const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
    RandomChanges random(seed);
    const Scratch scratch;
    Model committed;
    for (int opening = 0; opening < 4; ++opening) {
        Connection connection = Database(scratch / "db", {.memory_limit = 8 << 20}).connect();
        connection.execute(
            "CREATE TABLE IF NOT EXISTS t (id int PRIMARY KEY, key text, filler text);"
            "CREATE INDEX IF NOT EXISTS by_key ON t (key DESC)");
        for (int round = 0; round < 6; ++round) {
            CAPTURE(seed, opening, round);
            connection.execute(seed > 2 && round % 2 == 0 ? "SET force_seal = on" : "RESET force_seal");
            Transaction transaction = connection.transaction();
            Model model = committed;
            for (int step = random.below(15); step >= 0; --step) random.change(connection, model);
            require_agreement(connection, model);
            if (random.below(3) == 0) continue;
            transaction.commit();
            committed = model;
        }
        if (opening % 2 == 1) connection.execute("VACUUM");
        require_agreement(connection, committed);
    }
}

TEST_CASE("an UPDATE changes a row once, however many rows it joins") {
    Connection connection = Database().connect();
    connection.execute(
        "CREATE TABLE t AS SELECT i, 'a' AS s FROM generate_series(1, 2000) g(i); CREATE UNIQUE INDEX ON t "
        "(i)");
    CHECK(connection.execute(
              "UPDATE t SET s = s || repeat('b', 50) FROM generate_series(1, 6000) g(n) WHERE i = n / 3") ==
          2000);
    CHECK(connection.query("SELECT max(length(s)) FROM t").value<int>() == 51);
    CHECK(state_of(connection, "CREATE UNIQUE INDEX ON t (s, s)") == "23505");
    CHECK(connection.check_integrity().empty());
}

}  // namespace sortie::testing
