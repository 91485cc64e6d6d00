#include "session/commands/modification.hpp"

#include "planner/plan/node_expressions.hpp"
#include "planner/plan/traversal.hpp"
#include "session/commands/insertion.hpp"
#include "session/commands/statistics.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/catalog/catalog_store.hpp"

namespace sortie::engine {
namespace {

bool has_reader_of_tables(const PhysicalPlan& plan) {
    return plan.as<Scan>() != nullptr || plan.as<SharedScan>() != nullptr ||
           std::ranges::any_of(plan.inputs, has_reader_of_tables);
}

const RowId* row_ids_in(Batch& batch) { return batch.column(batch.column_count() - 1).data<RowId>(); }

}  // namespace

bool may_read_a_table(const PhysicalQuery& query) {
    return !query.subplans.empty() || has_reader_of_tables(query.root);
}

template <class Write>
std::uint64_t Modification::for_each_batch(const statement::Write& statement, bool reads_rows,
                                           const Write& write) {
    if (!statement.returned.empty())
        returned_ = std::make_unique<HeldRows>(returned_types(statement, query_), scope_);
    std::uint64_t count = 0;
    std::optional<TableWriter> writer;
    execution_.for_each([&](Batch& batch) {
        if (!writer) writer.emplace(transaction_, *statement.table, scope_.sealing(), reads_rows);
        count += write(batch, *writer);
    });
    if (returned_) returned_->finish();
    if (!writer) return 0;
    writer->finish();
    refresh_statistics(statement.table->name, transaction_, scope_);
    return count;
}

void Modification::add_returned(const statement::Write& statement, Batch* new_rows, Batch& query_rows) {
    if (!returned_) return;
    if (!written_) written_.emplace(statement, query_, execution_.environment());
    written_->start(new_rows, nullptr, &query_rows);
    written_->add_to(*returned_);
}

std::uint64_t Modification::apply(const statement::Insert& insert) {
    const PageNumber heap_pages = transaction_.current().segments[insert.table->heap].pages;
    std::optional<Insertion> insertion;
    return for_each_batch(insert, insert.updates(), [&](Batch& batch, TableWriter& writer) {
        if (!insertion)
            insertion.emplace(insert, query_, execution_.environment())
                .start(writer, returned_.get(), heap_pages);
        return insertion->add(batch);
    });
}

std::uint64_t Modification::apply(const statement::Update& update) {
    RowChecker checker(*update.table, update.rules.get(), scope_);
    return for_each_batch(update, false, [&](Batch& batch, TableWriter& writer) {
        const RowId* ids = row_ids_in(batch);
        checker.for_each(
            batch, [&](RowPointer row, std::size_t i) { writer.replace(ids[i], row, update.assigned); });
        add_returned(update, &batch, batch);
        return batch.size();
    });
}

std::uint64_t Modification::apply(const statement::Delete& erase) {
    return for_each_batch(erase, false, [&](Batch& batch, TableWriter& writer) {
        for (const RowId id : std::span(row_ids_in(batch), batch.size())) writer.erase(id);
        add_returned(erase, nullptr, batch);
        return batch.size();
    });
}

void truncate(const Table& table, bool restarts_identity, WriteTransaction& transaction,
              StatementScope& scope) {
    empty_table(transaction, table);
    update_statistics(table, transaction, scope);
    for (const TableColumn& column : table.columns) {
        const auto sequence =
            restarts_identity ? Catalog(transaction.current()).find_sequence(column.sequence) : std::nullopt;
        if (sequence) move_sequence(transaction, *sequence, {sequence->start});
    }
}

}  // namespace sortie::engine
