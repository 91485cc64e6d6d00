#pragma once

#include "sortie/host.hpp"

namespace sortie {

namespace engine {
class Loader;
class Prepared;
class Session;
}  // namespace engine

struct IndexInfo {
    std::string name;
    /// As in CREATE INDEX: "day", "amount DESC NULLS LAST".
    std::vector<std::string> keys;
    bool unique = false;
    bool primary = false;
    /// The WHERE of a partial index; empty for any other.
    std::string condition = {};
};

struct TableInfo {
    std::string name;
    /// For a view, its query; empty for a table.
    std::string view_query;
    std::vector<Column> columns;
    std::vector<IndexInfo> indexes;
    std::uint64_t rows = 0;
};

/// A statement that is parsed and planned once, and again when the schema, the statistics or the
/// settings change. It counts as part of its Connection for thread safety.
class SORTIE_API Statement {
public:
    /// The values are $1, $2, ...
    template <class... Values>
    Result query(const Values&... values) {
        return run(std::array<Argument, sizeof...(Values)>{Argument(values)...});
    }
    /// Runs to the end, and returns Result::row_count().
    template <class... Values>
    std::uint64_t execute(const Values&... values) {
        return query(values...).finish();
    }
    /// For a number of values that is not known while compiling.
    Result run(std::span<const Argument> values);
    std::size_t parameter_count() const;
    /// The columns that its result would have, without running it. Parameters count as the types of the last
    /// run's values, or else as their places suggest. Empty if it returns no rows. Throws if the columns
    /// cannot be known without values.
    std::vector<Column> columns();

private:
    friend struct detail::Access;
    explicit Statement(std::shared_ptr<engine::Prepared> prepared) : prepared_(std::move(prepared)) {}

    std::shared_ptr<engine::Prepared> prepared_;
};

/// BEGIN on creation, and ROLLBACK on destruction unless commit() was called.
class SORTIE_API Transaction {
public:
    Transaction(Transaction&&) noexcept = default;
    ~Transaction();

    /// Throws 25P02, having rolled back, if a statement in the transaction failed.
    void commit();
    void rollback() noexcept;

private:
    friend struct detail::Access;
    explicit Transaction(std::shared_ptr<engine::Session> session);

    std::shared_ptr<engine::Session> session_;
    std::uint64_t serial_ = 0;
};

/// The fast way to add rows to a table. All of them count once finish() returns, and none if a row
/// is refused or the appender is destroyed first; in a transaction, that fails the transaction.
/// Outside a transaction the connection can do nothing else until then.
class SORTIE_API Appender final : public RowWriter {
public:
    Appender(Appender&&) noexcept;
    ~Appender();

    /// Rows are stored in batches, so a broken constraint may be reported by a later call.
    void append_row(std::span<const Argument> values) override;
    /// Returns the number of rows.
    std::uint64_t finish();

private:
    friend struct detail::Access;
    explicit Appender(std::unique_ptr<engine::Loader> loader);

    std::unique_ptr<engine::Loader> loader_;
};

/// A session with its own settings and transaction. Use it, and what it made, from one thread at a
/// time; only cancel() may be called at any moment. What it made may outlive it, but destroying it
/// rolls back an open transaction.
class SORTIE_API Connection {
public:
    Connection(Connection&&) noexcept;
    Connection& operator=(Connection&&) noexcept;
    ~Connection();

    /// Runs one statement, whose parameters $1, $2, ... are the values.
    template <class... Values>
    Result query(std::string_view sql, const Values&... values) {
        return run(sql, std::array<Argument, sizeof...(Values)>{Argument(values)...});
    }
    /// For a number of values that is not known while compiling.
    Result run(std::string_view sql, std::span<const Argument> values);
    /// Runs to the end, and returns Result::row_count(). Without values, `sql` may be a script, which
    /// stops at its first failure.
    std::uint64_t execute(std::string_view sql);
    template <class... Values>
    std::uint64_t execute(std::string_view sql, const Values&... values) {
        return query(sql, values...).finish();
    }
    Statement prepare(std::string_view sql);

    /// Throws 25001 if one is open already.
    [[nodiscard]] Transaction transaction();
    /// BEGIN IMMEDIATE: waits for the write lock now, so that reading before writing cannot fail with 40001.
    [[nodiscard]] Transaction immediate_transaction();
    bool in_transaction() const noexcept;
    /// `table` is the name as tables() gives it.
    [[nodiscard]] Appender appender(std::string_view table);

    /// Makes the running statement, and results not yet read to their end, fail with 57014.
    /// Safe from any thread, and in a signal handler.
    void cancel() noexcept;

    // A handler replaces the one before it, and an empty one removes it. Handlers are called only on the
    // thread that runs the statement.

    /// Called now and then during a statement with the part that is done, from 0 to 1.
    void on_progress(std::function<void(double)> handler);
    /// `severity` is "NOTICE" or "WARNING".
    void on_notice(std::function<void(std::string_view severity, std::string_view message)> handler);
    /// What COPY FROM STDIN reads: fills some of the buffer and returns how much, 0 at the end.
    void on_copy_input(std::function<std::size_t(std::span<char> buffer)> read);
    /// Where COPY TO STDOUT writes.
    void on_copy_output(std::function<void(std::string_view bytes)> write);

    // Functions, aggregates and sources belong to this connection, and their names are folded to lower case.
    // A function or an aggregate replaces one of its kind with the same name and parameters. What is replaced
    // or dropped may live on in statements and results, so what it refers to should outlive those.

    /// Makes a lambda callable from this connection's SQL. Its parameters are types that Row::get
    /// gives. Where one that is not a std::optional would be NULL, the result is NULL.
    template <class Callable>
    void create_function(std::string_view name, Callable callable, Purity purity = Purity::kUnknown) {
        create_function(name, detail::to_scalar_function(std::function(std::move(callable)), purity));
    }
    void create_function(std::string_view name, ScalarFunction function);
    /// Makes a class an aggregate, whose groups each start as a copy of `initial`. It has `void add(...)`,
    /// with parameters as a function's, and `result() const`. A row is skipped where a function would give
    /// NULL. It may have `void combine(const State&)`: see AggregateFunction.
    template <class State>
    void create_aggregate(std::string_view name, State initial = {}) {
        create_aggregate(name, detail::to_aggregate_function(&State::add, std::move(initial)));
    }
    void create_aggregate(std::string_view name, AggregateFunction function);
    /// Makes the rows readable under `name` in this connection's SQL, replacing any source of that name.
    void create_source(std::string_view name, TableSource source);
    /// The same for Arrow record batches.
    void create_arrow_source(std::string_view name, ArrowSource source);
    /// Does nothing if there is no such source.
    void drop_source(std::string_view name);
    /// For running a query on each part of a source that was split so that rows with equal `keys` lie
    /// together. Throws 42P10, naming the cause, unless the parts' answers would add up to the whole's. Runs
    /// nothing.
    void require_partitionable(std::string_view sql, std::string_view source,
                               const std::vector<std::string>& keys);

    /// Tables and views, temporary ones too, by name.
    std::vector<TableInfo> tables();
    /// Reads every page, row and index entry. Returns what is wrong: nothing, for a sound database.
    std::vector<std::string> check_integrity();

private:
    friend struct detail::Access;
    explicit Connection(std::shared_ptr<engine::Session> session);

    std::shared_ptr<engine::Session> session_;
};

}  // namespace sortie
