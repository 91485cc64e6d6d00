#include "session/commands/modification.hpp"

#include "planner/plan/node_expressions.hpp"
#include "planner/plan/traversal.hpp"
#include "session/commands/statistics.hpp"
#include "session/commands/upsert.hpp"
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
    std::optional<WrittenRows> written;
    execution_.for_each([&](Batch& batch) {
        if (!writer) writer.emplace(transaction_, *statement.table, scope_.sealing(), reads_rows);
        if (!written && (returned_ || reads_rows))
            written.emplace(statement, query_, execution_.environment());
        count += write(batch, *writer, written ? &*written : nullptr);
    });
    if (returned_) returned_->finish();
    if (!writer) return 0;
    writer->finish();
    refresh_statistics(statement.table->name, transaction_, scope_);
    return count;
}

void Modification::add_returned(WrittenRows* written, Batch* new_rows, Batch& query_rows) {
    if (!returned_) return;
    written->start(new_rows, nullptr, &query_rows);
    written->add_to(*returned_);
}

std::uint64_t Modification::apply(const statement::Insert& insert) {
    RowChecker checker(*insert.table, insert.rules.get(), scope_);
    const PageNumber heap_pages = transaction_.current().segments[insert.table->heap].pages;
    std::optional<Upsert> upsert;
    const bool updates = insert.on_conflict && !insert.on_conflict->assigned.empty();
    return for_each_batch(insert, updates, [&](Batch& batch, TableWriter& writer, WrittenRows* written) {
        if (!insert.on_conflict) {
            checker.for_each(batch, [&](RowPointer row, std::size_t) { writer.insert(row); });
            add_returned(written, &batch, batch);
            return batch.size();
        }
        if (!upsert) upsert.emplace(insert, writer, written, returned_.get(), heap_pages, scope_);
        std::size_t count = 0;
        checker.for_each(batch, [&](RowPointer row, std::size_t) { count += upsert->apply(row); });
        return count;
    });
}

std::uint64_t Modification::apply_without_indexes(const statement::Insert& insert) {
    RowChecker checker(*insert.table, insert.rules.get(), scope_);
    const auto bare = std::make_shared<Table>(*insert.table);
    bare->indexes.clear();
    return for_each_batch({bare}, false, [&](Batch& batch, TableWriter& writer, WrittenRows*) {
        checker.for_each(batch, [&](RowPointer row, std::size_t) { writer.insert(row); });
        return batch.size();
    });
}

std::uint64_t Modification::apply(const statement::Update& update) {
    RowChecker checker(*update.table, update.rules.get(), scope_);
    return for_each_batch(update, false, [&](Batch& batch, TableWriter& writer, WrittenRows* written) {
        const RowId* ids = row_ids_in(batch);
        checker.for_each(
            batch, [&](RowPointer row, std::size_t i) { writer.replace(ids[i], row, update.assigned); });
        add_returned(written, &batch, batch);
        return batch.size();
    });
}

std::uint64_t Modification::apply(const statement::Delete& erase) {
    return for_each_batch(erase, false, [&](Batch& batch, TableWriter& writer, WrittenRows* written) {
        for (const RowId id : std::span(row_ids_in(batch), batch.size())) writer.erase(id);
        add_returned(written, nullptr, batch);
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
