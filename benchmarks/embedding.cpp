// What embedding costs, beside SQLite: the library's size, opening, point lookups, bulk inserts and upserts.

#include <fmt/format.h>
#include <sqlite3.h>

#include <sortie/sortie.hpp>

#include "benchmarks/measure.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::benchmarks {
namespace {

constexpr std::int64_t kRows = 1'000'000;
constexpr std::int64_t kLookups = 200'000;
constexpr int kRounds = 5;
constexpr const char* kLookup = "SELECT amount FROM t WHERE id = $1";

constexpr const char* kUpsert =
    "INSERT INTO t VALUES ($1, 1, $2, 'new') ON CONFLICT (id) DO UPDATE SET kind = t.kind + 1, amount = "
    "excluded.amount";
constexpr const char* kReturning = "INSERT INTO numbered (tag) VALUES ($1) RETURNING id";

std::string table_with(std::string_view key) {
    return fmt::format("CREATE TABLE t (id {}, kind integer, amount double precision, tag text)", key);
}
std::int64_t scattered(std::int64_t i) { return i * 7919 % kRows; }
double amount_of(std::int64_t id) { return static_cast<double>(id) / 4; }
std::string_view tag_of(std::int64_t id) {
    return std::string_view("abcdefghijklmnopqrstuvwxyz").substr(static_cast<std::size_t>(id % 10), 16);
}

void require(bool is_right) {
    if (!is_right) throw std::runtime_error("an engine failed, or gave a wrong answer");
}

class Sortie {
public:
    explicit Sortie(const std::string& path) : connection_(Database(path).connect()) {}
    void execute(const std::string& sql) { connection_.execute(sql); }

    void load() {
        Appender rows = connection_.appender("t");
        for (std::int64_t id = 0; id < kRows; ++id) rows.append(id, id % 20, amount_of(id), tag_of(id));
        require(rows.finish() == kRows);
    }
    void look_up() {
        Statement lookup = connection_.prepare(kLookup);
        for (std::int64_t i = 0; i < kLookups; ++i)
            require(lookup.query(scattered(i)).value<double>() == amount_of(scattered(i)));
    }

    /// Half of them meet a row.
    void upsert() {
        Statement upsert = connection_.prepare(kUpsert);
        for (std::int64_t i = 0; i < kLookups; ++i) upsert.execute(scattered(i) + kRows / 2, amount_of(i));
        execute("COMMIT");
    }
    void insert_returning() {
        execute("CREATE TABLE numbered (id bigserial PRIMARY KEY, tag text); BEGIN");
        Statement insert = connection_.prepare(kReturning);
        for (std::int64_t i = 1; i <= kLookups; ++i)
            require(insert.query(tag_of(i)).value<std::int64_t>() == i);
        execute("COMMIT");
    }

private:
    Connection connection_;
};

class Sqlite {
public:
    explicit Sqlite(const std::string& path) {
        require(sqlite3_open_v2(path.c_str(), &database_,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                                nullptr) == SQLITE_OK);
    }
    Sqlite(const Sqlite&) = delete;
    ~Sqlite() { sqlite3_close(database_); }
    void execute(const std::string& sql) {
        require(sqlite3_exec(database_, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
    }

    void load() {
        execute("PRAGMA cache_size = -1000000; BEGIN");  // room for the whole table, as sortie has
        const auto insert = prepare("INSERT INTO t VALUES (?, ?, ?, ?)");
        for (std::int64_t id = 0; id < kRows; ++id) {
            sqlite3_bind_int64(insert.get(), 1, id);
            sqlite3_bind_int64(insert.get(), 2, id % 20);
            sqlite3_bind_double(insert.get(), 3, amount_of(id));
            sqlite3_bind_text(insert.get(), 4, tag_of(id).data(), static_cast<int>(tag_of(id).size()),
                              SQLITE_STATIC);
            require(sqlite3_step(insert.get()) == SQLITE_DONE);
            sqlite3_reset(insert.get());
        }
        execute("COMMIT");
    }
    void look_up() {
        const auto lookup = prepare(kLookup);
        for (std::int64_t i = 0; i < kLookups; ++i) {
            sqlite3_bind_int64(lookup.get(), 1, scattered(i));
            require(sqlite3_step(lookup.get()) == SQLITE_ROW &&
                    sqlite3_column_double(lookup.get(), 0) == amount_of(scattered(i)));
            sqlite3_reset(lookup.get());
        }
    }

    void upsert() {
        const auto upsert = prepare(kUpsert);
        for (std::int64_t i = 0; i < kLookups; ++i) {
            sqlite3_bind_int64(upsert.get(), 1, scattered(i) + kRows / 2);
            sqlite3_bind_double(upsert.get(), 2, amount_of(i));
            require(sqlite3_step(upsert.get()) == SQLITE_DONE);
            sqlite3_reset(upsert.get());
        }
        execute("COMMIT");
    }
    void insert_returning() {
        execute("CREATE TABLE numbered (id integer PRIMARY KEY, tag text); BEGIN");
        const auto insert = prepare(kReturning);
        for (std::int64_t i = 1; i <= kLookups; ++i) {
            sqlite3_bind_text(insert.get(), 1, tag_of(i).data(), static_cast<int>(tag_of(i).size()),
                              SQLITE_STATIC);
            require(sqlite3_step(insert.get()) == SQLITE_ROW && sqlite3_column_int64(insert.get(), 0) == i);
            sqlite3_reset(insert.get());
        }
        execute("COMMIT");
    }

private:
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> prepare(const char* sql) {
        sqlite3_stmt* statement = nullptr;
        require(sqlite3_prepare_v2(database_, sql, -1, &statement, nullptr) == SQLITE_OK);
        return {statement, sqlite3_finalize};
    }

    sqlite3* database_ = nullptr;
};

using Figures = std::map<std::string, std::vector<double>>;

/// `key` is the engine's fastest kind of 64-bit primary key.
template <class Engine>
void measure_round(std::string_view key, Figures& figures) {
    const testing::Scratch scratch;
    for (int i = 0; i < 100; ++i)
        figures["open"].push_back(1e3 * seconds_of([&] { Engine(scratch / "empty").execute("SELECT 1"); }));

    Engine plain(scratch / "plain");
    plain.execute(table_with("bigint"));
    figures["load"].push_back(1e9 / kRows * seconds_of([&] { plain.load(); }));

    Engine keyed(scratch / "keyed");
    keyed.execute(table_with(key));
    figures["keyed load"].push_back(1e9 / kRows * seconds_of([&] { keyed.load(); }));
    figures["lookup"].push_back(1e9 / kLookups * seconds_of([&] { keyed.look_up(); }));
    keyed.execute("BEGIN");
    figures["lookup in a transaction"].push_back(1e9 / kLookups * seconds_of([&] { keyed.look_up(); }));
    figures["upsert"].push_back(1e9 / kLookups * seconds_of([&] { keyed.upsert(); }));
    figures["returning"].push_back(1e9 / kLookups * seconds_of([&] { keyed.insert_returning(); }));
}

/// Of a fresh process that only opens, queries and closes. It has both libraries loaded.
double peak_rss_of(const std::string& engine) {
    const std::string command =
        fmt::format("'{}' {}", std::filesystem::read_symlink("/proc/self/exe").string(), engine);
    FILE* output = popen(command.c_str(), "r");
    double megabytes = 0;
    require(output != nullptr && std::fscanf(output, "%lf", &megabytes) == 1 && pclose(output) == 0);
    return megabytes;
}

void report() {
    Figures ours;
    Figures theirs;
    for (int round = 0; round < kRounds; ++round) {
        measure_round<Sortie>("bigint PRIMARY KEY", ours);
        measure_round<Sqlite>("integer PRIMARY KEY", theirs);
    }
    const auto row = [](std::string_view what, double sortie, double sqlite) {
        fmt::print("| {} | {:.4g} | {:.4g} | {:.2f} |\n", what, sortie, sqlite, sortie / sqlite);
    };
    const auto timed_row = [&](std::string_view what, const char* figure) {
        row(what, median(ours[figure]), median(theirs[figure]));
    };
    const auto megabytes = [](const char* path) {
        return static_cast<double>(std::filesystem::file_size(path)) / 1e6;
    };

    fmt::print("| | sortie | SQLite {} | ratio |\n| --- | ---: | ---: | ---: |\n", sqlite3_libversion());
    row("stripped shared library, MB", megabytes(SORTIE_LIBRARY), megabytes(SQLITE_LIBRARY));
    timed_row("open, query and close an empty file, ms", "open");
    row("peak RSS of a process that does so, MB", peak_rss_of("sortie"), peak_rss_of("sqlite"));
    timed_row("prepared primary-key lookup, ns", "lookup");
    timed_row("the same inside a transaction, ns", "lookup in a transaction");
    timed_row("appender against prepared inserts, ns a row", "load");
    timed_row("the same with a primary key, ns a row", "keyed load");
    timed_row("prepared upsert in a transaction, ns", "upsert");
    timed_row("prepared insert that returns a generated key, in a transaction, ns", "returning");
}

}  // namespace
}  // namespace sortie::benchmarks

int main(int count, char** arguments) try {
    using namespace sortie::benchmarks;
    if (count == 1) return report(), 0;
    const sortie::testing::Scratch scratch;
    arguments[1] == std::string_view("sortie") ? Sortie(scratch / "db").execute("SELECT 1")
                                               : Sqlite(scratch / "db").execute("SELECT 1");
    fmt::print("{}\n", peak_rss());
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
