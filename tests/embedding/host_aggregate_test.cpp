#include <fmt/format.h>
#include <numeric>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/explained.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"

namespace sortie::testing {
namespace {

/// Odd where it can be: it is not NULL for no rows, and is for some.
struct Total {
    void add(std::optional<std::int64_t> value) {
        ++rows;
        sum += value.value_or(0);
    }
    void combine(const Total& other) {
        rows += other.rows;
        sum += other.sum;
    }
    std::optional<std::string> result() const {
        return rows == 2 ? std::nullopt : std::optional(std::to_string(rows) + " " + std::to_string(sum));
    }

    std::int64_t rows = 0;
    std::int64_t sum = 0;
};

/// The same, but it owns something, and knows its thread.
struct SerialTotal {
    void add(std::optional<std::int64_t> value) {
        if (std::this_thread::get_id() != *thread) throw std::logic_error("called on a worker");
        if (value == -1) throw std::range_error("minus one");
        total.add(value);
    }
    std::optional<std::string> result() const { return total.result(); }

    std::shared_ptr<const std::thread::id> thread =
        std::make_shared<std::thread::id>(std::this_thread::get_id());
    Total total = {};
};

struct Joined {
    void add(std::string_view text, int times) {
        while (times-- > 0) joined += text;
    }
    std::string result() const { return joined; }

    std::string joined;
};

struct LargeTotal {
    void add(std::int64_t value) { sums[static_cast<std::size_t>(value) % sums.size()] += value; }
    void combine(const LargeTotal& other) {
        std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
    }
    std::int64_t result() const { return std::reduce(sums.begin(), sums.end()); }

    std::array<std::int64_t, AggregateFunction::kMostStateBytes / sizeof(std::int64_t)> sums = {};
};

std::string with_call(std::string query, const std::string& call) {
    return query.replace(query.find('@'), 1, call);
}

}  // namespace

TEST_CASE("a host's aggregate answers as built-in ones do, wherever it stands") {
    Connection connection = Database({.threads = 3}).connect();
    const SerialTotal serial;
    connection.create_aggregate<Total>("total");
    connection.create_aggregate("serial_total", serial);
    connection.execute(
        "CREATE TABLE t AS SELECT i, i * i % 211 AS k, nullif(i % 17, 3) AS n FROM generate_series(1, 1500) "
        "g(i);"
        "CREATE TABLE u AS SELECT i FROM generate_series(0, 220) g(i)");
    connection.execute(GENERATE("", "SET force_parallel = on", "SET force_spill = on",
                                "SET force_parallel = on; SET force_spill = on", "SET enable_hashagg = off"));
    const std::pair<const char*, const char*> kCases[] = {
        {"SELECT @ FROM t", ""},
        {"SELECT @ FROM t WHERE i < 0", ""},
        {"SELECT k, @ FROM t GROUP BY k ORDER BY k", ""},
        {"SELECT i / 2, @ FROM t GROUP BY 1 ORDER BY 1", "FILTER (WHERE k > 20)"},
        {"SELECT k % 3, n, @, median(i) FROM t GROUP BY CUBE (1, 2) ORDER BY 1, 2, 3, 4", ""},
        {"SELECT k, @ FROM t WHERE i < 0 GROUP BY ROLLUP (k)", ""},
        {"SELECT (SELECT @ FROM t WHERE k = u.i AND t.i < 300) FROM u ORDER BY i", ""},
        {"SELECT (SELECT @ FROM t WHERE k > u.i + 100 AND t.i < 50) FROM u ORDER BY i", ""},
        {"SELECT x FROM u, LATERAL (SELECT @ AS x FROM t WHERE k = u.i) s ORDER BY i", ""},
        {"SELECT @ FROM t ORDER BY i", "OVER (PARTITION BY k ORDER BY i)"},
        {"SELECT @ FROM t ORDER BY i", "OVER (ORDER BY i ROWS BETWEEN 40 PRECEDING AND 1 PRECEDING)"},
        {"SELECT @ FROM t ORDER BY i",
         "OVER (PARTITION BY i % 20 ORDER BY n GROUPS 9 PRECEDING EXCLUDE TIES)"},
    };
    for (const auto& [query, own_clauses] : kCases) {
        const std::string clauses = own_clauses;
        const std::vector<std::string> expected = rows_of(
            connection,
            with_call(query,
                      fmt::format("nullif(count(*) {0}, 2) || ' ' || coalesce(sum(n) {0}, 0)", clauses)));
        for (const char* name : {"total", "serial_total"}) {
            INFO(name << " in " << query << clauses);
            CHECK(rows_of(connection, with_call(query, name + ("(n) " + clauses))) == expected);
        }
    }
    CHECK(connection.query("SELECT total(DISTINCT n) FROM t").value<std::string>() == "17 133");

    CHECK(state_of(connection, "SELECT serial_total(1000 - i) FROM t GROUP BY k") == "38000");
    CHECK(serial.thread.use_count() == 2);  // every state was destroyed
}

TEST_CASE("a host's aggregate is hashed only if it combines, and otherwise sees its rows in order") {
    Connection connection = Database().connect();
    connection.create_aggregate<Total>("Total");
    connection.create_aggregate<Joined>("joined");
    const std::string from = " FROM generate_series(1, 9) g(i) GROUP BY i % 2";
    CHECK(Explained(connection, "SELECT total(i)" + from).mentions("Hash"));
    CHECK(!Explained(connection, "SELECT joined(i::text, 1)" + from).mentions("Hash"));
    CHECK(rows_of(connection, "SELECT joined(i::text, 1), joined(nullif(i, 4)::text, 2 ORDER BY i DESC)" +
                                  from + " ORDER BY 1") ==
          std::vector<std::string>{"13579|9977553311", "2468|886622"});
    CHECK(state_of(connection, "SELECT total('a'::text)") == "42883");
    CHECK(state_of(connection, "SELECT 1 WHERE total(1) = ''") == "42803");
    CHECK(state_of(connection, "SELECT total(1) WITHIN GROUP (ORDER BY 1)") == "42809");

    connection.create_aggregate<Joined>("total");
    connection.create_aggregate<Total>("median");
    CHECK(rows_of(connection, "SELECT total(7), total('x', 2), median(7)") ==
          std::vector<std::string>{"1 7|xx|1 7"});
}

TEST_CASE("the largest states of a host's aggregate spill inside the smallest limit") {
    Database database({.memory_limit = 8 << 20, .threads = 2});
    Connection connection = database.connect();
    connection.create_aggregate<LargeTotal>("total");
    CHECK(rows_of(connection,
                  "SELECT count(*), sum(s) FROM (SELECT total(i) AS s FROM generate_series(1, 1200) g(i) "
                  "GROUP BY i % 300) t") == std::vector<std::string>{"300|720600"});
    CHECK(database.memory().peak <= database.memory().limit);

    AggregateFunction faulty{.add = [](void*, const Row&) {}};
    CHECK(STATE_OF(connection.create_aggregate("f", faulty)) == "22023");
    faulty.finish = [](const void*, RowWriter&) {};
    faulty.state_bytes = AggregateFunction::kMostStateBytes + 1;
    CHECK(STATE_OF(connection.create_aggregate("f", faulty)) == "54000");
}

TEST_CASE("a host's aggregate can be cancelled") {
    Connection connection = Database().connect();
    AggregateFunction cancelling{.add = [&](void*, const Row&) { connection.cancel(); },
                                 .finish = [](const void*, RowWriter&) {}};
    if (GENERATE(false, true)) cancelling.combine = [](void*, const void*) {};
    connection.create_aggregate("f", cancelling);
    CHECK(state_of(connection, "SELECT f(*) FROM generate_series(1, 1e15::bigint)") == "57014");
}

}  // namespace sortie::testing
