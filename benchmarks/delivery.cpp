// What a host waits for: the first row and the last, through each interface and beside SQLite.

#include <fmt/format.h>
#include <sortie/sortie.h>
#include <sqlite3.h>

#include <sortie/sortie.hpp>

#include "api/arrow/abi.hpp"
#include "benchmarks/measure.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::benchmarks {
namespace {

constexpr int kRounds = 3;
constexpr const char* kFill =
    "CREATE TABLE t AS WITH RECURSIVE k(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM k WHERE i < 4999) "
    "SELECT id, CAST(id * 7919 % 5000011 AS double precision) / 4 AS amount, 'tag-' || (id * 31 % 1000003) "
    "AS "
    "tag "
    "FROM (SELECT CAST(a.i AS bigint) * 5000 + b.i AS id FROM k a, k b WHERE a.i < 1000 ORDER BY 1) AS ids";

void check(bool is_right) {
    if (!is_right) throw std::runtime_error("an engine failed, or gave a wrong answer");
}

/// Reads every value, and notes when the first came.
struct Receiver {
    void take(std::int64_t id, double amount, std::string_view tag) {
        if (rows++ == 0) first = std::chrono::steady_clock::now();
        digest = digest * 31 + static_cast<std::uint64_t>(id) + static_cast<std::uint64_t>(amount) +
                 static_cast<std::uint8_t>(tag.back());
    }

    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point first = {};
    std::uint64_t rows = 0;
    std::uint64_t digest = 0;
};

void through_cpp(Connection& connection, const char* sql, Receiver& receiver) {
    for (const Row& row : connection.query(sql))
        receiver.take(row.get<std::int64_t>(0), row.get<double>(1), row.get<std::string_view>(2));
}

void through_c(sortie_connection* connection, const char* sql, Receiver& receiver) {
    sortie_result* result = nullptr;
    check(sortie_query(connection, sql, nullptr, 0, &result) == nullptr);
    for (bool has_row = false; check(sortie_next(result, &has_row) == nullptr), has_row;) {
        sortie_value id, amount, tag;
        check(sortie_get(result, 0, SORTIE_INTEGER, &id) == nullptr &&
              sortie_get(result, 1, SORTIE_DOUBLE, &amount) == nullptr &&
              sortie_get(result, 2, SORTIE_TEXT, &tag) == nullptr);
        receiver.take(id.integer, amount.real, {tag.data, tag.size});
    }
    sortie_result_free(result);
}

void through_arrow(Connection& connection, const char* sql, Receiver& receiver) {
    Result result = connection.query(sql);
    for (engine::ArrowOwner<ArrowArray> batch; result.next_arrow(batch); batch.reset()) {
        const auto* ids = static_cast<const std::int64_t*>(batch.children[0]->buffers[1]);
        const auto* amounts = static_cast<const double*>(batch.children[1]->buffers[1]);
        const auto* offsets = static_cast<const std::int32_t*>(batch.children[2]->buffers[1]);
        const auto* tags = static_cast<const char*>(batch.children[2]->buffers[2]);
        for (std::int64_t i = 0; i < batch.length; ++i)
            receiver.take(ids[i], amounts[i], {tags + offsets[i], tags + offsets[i + 1]});
    }
}

void through_sqlite(sqlite3* database, const char* sql, Receiver& receiver) {
    sqlite3_stmt* rows = nullptr;
    check(sqlite3_prepare_v2(database, sql, -1, &rows, nullptr) == SQLITE_OK);
    while (sqlite3_step(rows) == SQLITE_ROW) {
        const auto* tag = reinterpret_cast<const char*>(sqlite3_column_text(rows, 2));
        receiver.take(sqlite3_column_int64(rows, 0), sqlite3_column_double(rows, 1),
                      {tag, static_cast<std::size_t>(sqlite3_column_bytes(rows, 2))});
    }
    check(sqlite3_finalize(rows) == SQLITE_OK);
}

/// `digest` is 0 until an interface has answered.
void report_row(std::string_view interface, const char* sql, std::uint64_t& digest,
                const std::function<void(Receiver&)>& read) {
    std::vector<double> firsts;
    std::vector<double> lasts;
    for (int round = 0; round < kRounds; ++round) {
        Receiver receiver;
        lasts.push_back(1e3 * seconds_of([&] { read(receiver); }));
        firsts.push_back(std::chrono::duration<double, std::milli>(receiver.first - receiver.start).count());
        check(receiver.rows == 5'000'000 && (digest == 0 || digest == receiver.digest));
        digest = receiver.digest;
    }
    fmt::print("| `{}` | {} | {:.2f} | {:.0f} |\n", sql, interface, median(firsts), median(lasts));
}

void report() {
    const testing::Scratch scratch;
    const std::string path = scratch / "db";
    Database(path).connect().execute(kFill);
    Connection connection = Database(path, {.read_only = true}).connect();
    sortie_database* database = nullptr;
    sortie_connection* c_connection = nullptr;
    check(sortie_open(path.c_str(), std::array<const char*, 3>{"read_only", "on"}.data(), &database) ==
              nullptr &&
          sortie_connect(database, &c_connection) == nullptr);
    sqlite3* sqlite = nullptr;
    check(sqlite3_open_v2(":memory:", &sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr) ==
              SQLITE_OK &&
          sqlite3_exec(sqlite, "PRAGMA cache_size = -1000000; PRAGMA temp_store = MEMORY; PRAGMA threads = 2",
                       nullptr, nullptr, nullptr) == SQLITE_OK &&
          sqlite3_exec(sqlite, kFill, nullptr, nullptr, nullptr) == SQLITE_OK);

    fmt::print("| query | through | first row, ms | last row, ms |\n| --- | --- | ---: | ---: |\n");
    for (const char* sql : {"SELECT * FROM t", "SELECT * FROM t ORDER BY amount"}) {
        std::uint64_t digest = 0;
        report_row("C++", sql, digest, [&](Receiver& receiver) { through_cpp(connection, sql, receiver); });
        report_row("C", sql, digest, [&](Receiver& receiver) { through_c(c_connection, sql, receiver); });
        report_row("Arrow", sql, digest,
                   [&](Receiver& receiver) { through_arrow(connection, sql, receiver); });
        report_row("SQLite's C", sql, digest,
                   [&](Receiver& receiver) { through_sqlite(sqlite, sql, receiver); });
    }
    sqlite3_close(sqlite);
    sortie_connection_free(c_connection);
    sortie_database_free(database);
}

}  // namespace
}  // namespace sortie::benchmarks

int main() try { sortie::benchmarks::report(); } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
