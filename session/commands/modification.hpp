#pragma once

// INSERT, UPDATE and DELETE. Each runs a query and applies its rows to one table. The query reads a
// snapshot from before the first change, so a statement never meets the rows that it wrote.

#include "executor/nodes/execution.hpp"
#include "planner/binder/statement.hpp"
#include "session/commands/held_rows.hpp"
#include "session/commands/statement_scope.hpp"
#include "session/commands/written_rows.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

class Modification {
public:
    /// The query gives what statement::Insert, Update or Delete promises. The transaction is that of the
    /// table's store.
    Modification(const PhysicalQuery& query, WriteTransaction& transaction, StatementScope& scope)
        : query_(query), transaction_(transaction), scope_(scope), execution_(query, scope.resources()) {}

    /// These return the number of rows.
    std::uint64_t apply(const statement::Insert& insert);
    std::uint64_t apply(const statement::Update& update);
    std::uint64_t apply(const statement::Delete& erase);
    /// The rows of RETURNING; null if there is none.
    std::unique_ptr<HeldRows> take_returned() { return std::move(returned_); }
    Execution& execution() { return execution_; }

private:
    /// Calls write(batch, writer) for each batch, and adds up what it returns.
    template <class Write>
    std::uint64_t for_each_batch(const statement::Write& statement, bool reads_rows, const Write& write);
    void add_returned(const statement::Write& statement, Batch* new_rows, Batch& query_rows);

    const PhysicalQuery& query_;
    WriteTransaction& transaction_;
    StatementScope& scope_;
    Execution execution_;
    std::optional<WrittenRows> written_;
    std::unique_ptr<HeldRows> returned_;
};

/// A snapshot makes the next write to each page copy it, which a plain INSERT can do without.
bool may_read_a_table(const PhysicalQuery& query);

void truncate(const Table& table, bool restarts_identity, WriteTransaction& transaction,
              StatementScope& scope);

}  // namespace sortie::engine
