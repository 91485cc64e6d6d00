#pragma once

// INSERT, UPDATE and DELETE. Each runs a query and applies its rows to one table. The query reads a
// snapshot from before the first change, so a statement never meets the rows that it wrote.

#include "executor/nodes/execution.hpp"
#include "planner/binder/statement.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

class Modification {
public:
    /// The query gives what statement::Insert, Update or Delete promises.
    Modification(const PhysicalQuery& query, WriteTransaction& transaction, StatementScope& scope);

    /// These return the number of rows.
    std::uint64_t insert_into(const Table& table) { return apply(Change::kInsert, table, {}); }
    std::uint64_t apply(const statement::Insert& insert) { return insert_into(*insert.table); }
    std::uint64_t apply(const statement::Update& update) {
        return apply(Change::kUpdate, *update.table, update.assigned);
    }
    std::uint64_t apply(const statement::Delete& erase) { return apply(Change::kDelete, *erase.table, {}); }
    Execution& execution() { return execution_; }

private:
    enum class Change : std::uint8_t { kInsert, kUpdate, kDelete };

    std::uint64_t apply(Change change, const Table& table, std::span<const std::size_t> assigned);

    WriteTransaction& transaction_;
    StatementScope& scope_;
    std::shared_ptr<const Snapshot> snapshot_;
    Execution execution_;
};

void truncate(const statement::Truncate& statement, WriteTransaction& transaction, StatementScope& scope);

}  // namespace sortie::engine
