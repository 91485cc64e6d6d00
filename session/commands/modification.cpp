#include "session/commands/modification.hpp"

#include "planner/physical/node_traits.hpp"
#include "session/commands/packed_rows.hpp"
#include "session/commands/statistics.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {
namespace {

bool may_read_a_table(const PhysicalPlan& plan) {
    bool reads = plan.as<Scan>() != nullptr || plan.as<SharedScan>() != nullptr;
    for_each_expression(plan, [&](const Expression& part) { reads = reads || has_subquery(part); });
    return reads || std::ranges::any_of(plan.inputs, may_read_a_table);
}

}  // namespace

// A snapshot makes the next write to each page copy it, which a plain INSERT can do without.
Modification::Modification(const PhysicalQuery& query, WriteTransaction& transaction, StatementScope& scope)
    : transaction_(transaction),
      scope_(scope),
      snapshot_(may_read_a_table(query.root) ? transaction.freeze() : transaction.base()),
      execution_(query, scope.resources(*snapshot_)) {}

std::uint64_t Modification::apply(Change change, const Table& table, std::span<const std::size_t> assigned) {
    std::uint64_t count = 0;
    std::optional<TableWriter> writer;
    PackedRows rows(table.types(), scope_.memory);
    execution_.for_each([&](Batch& batch) {
        if (!writer) writer.emplace(transaction_, table, scope_.sealing());
        count += batch.size();
        const RowId* ids =
            change == Change::kInsert ? nullptr : batch.column(batch.column_count() - 1).data<RowId>();
        if (change == Change::kDelete) {
            for (const RowId id : std::span(ids, batch.size())) writer->erase(id);
            return;
        }
        rows.for_each_of(batch, [&](RowPointer row, std::size_t i) {
            if (change == Change::kInsert) return writer->insert(row);
            writer->replace(ids[i], row, assigned);
        });
    });
    if (!writer) return 0;
    writer->finish();
    refresh_statistics(table.name, transaction_, scope_);
    return count;
}

void truncate(const statement::Truncate& statement, WriteTransaction& transaction, StatementScope& scope) {
    for (const auto& table : statement.tables) {
        empty_table(transaction, *table);
        update_statistics(*table, transaction, scope);
    }
}

}  // namespace sortie::engine
