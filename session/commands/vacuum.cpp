#include "session/commands/vacuum.hpp"

#include "session/commands/index_build.hpp"
#include "session/commands/statistics.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "storage/table/table_row_writer.hpp"

namespace sortie::engine {
namespace {

// Moving a page copies the map pages above it, which frees places that a further round can fill.
constexpr int kMoveRounds = 3;

void repack_rows(const Table& table, WriteTransaction& transaction, StatementScope& scope) {
    const std::shared_ptr<const Snapshot> before = transaction.freeze();
    empty_table(transaction, table);
    TableRowWriter writer(transaction, table, WantedFields(), scope.sealing());
    writer.insert_all(*before);
    writer.finish();
    transaction.change_segment(table.heap).changes = before->segments[table.heap].changes;
}

void repack_table(const Table& old, bool analyze, WriteTransaction& transaction, StatementScope& scope) {
    repack_rows(old, transaction, scope);
    const std::shared_ptr<const Table> table =
        save_table(transaction, *Catalog(transaction.current()).find_table(old.name));
    for (const Index& index : table->indexes) build_index(table, index, transaction, scope);
    if (analyze) update_statistics(*table, transaction, scope);
}

}  // namespace

void vacuum(Store& store, std::chrono::milliseconds patience, bool analyze, StatementScope& scope) {
    // One table at a time, so that the file grows by no more than the largest.
    const std::shared_ptr<const NameList> names = store.snapshot()->names;
    for (const NameList::Entry& entry : names->entries()) {
        if (entry.kind != NameKind::kTable) continue;
        WriteTransaction transaction(store, patience, scope.interrupt);
        const std::shared_ptr<const Table> table =
            Catalog(transaction.current()).find_table(names->name_of(entry));
        if (table) repack_table(*table, analyze, transaction, scope);
        transaction.commit(scope.interrupt);
    }
    bool is_last = false;
    for (int round = 0; !is_last; ++round) {
        WriteTransaction transaction(store, patience, scope.interrupt);
        const FreeSpace& space = transaction.free_space();
        is_last = round == kMoveRounds || space.end() == space.used_pages();
        // A header's length covers the pages that its commit replaced, so the last one must replace none.
        is_last ? transaction.touch() : transaction.move_pages_down(scope.interrupt);
        transaction.commit(scope.interrupt);
    }
    WriteTransaction(store, patience, scope.interrupt).cut_tail();
}

}  // namespace sortie::engine
