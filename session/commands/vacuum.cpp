#include "session/commands/vacuum.hpp"

#include "session/commands/index_build.hpp"
#include "session/commands/statistics.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "storage/heap/heap_writer.hpp"

namespace sortie::engine {
namespace {

// Moving a page copies the map pages above it, which frees places that a further round can fill.
constexpr int kMoveRounds = 3;

void repack_heap(const Table& table, WriteTransaction& transaction, StatementScope& scope) {
    const std::shared_ptr<const Snapshot> before = transaction.freeze();
    empty_table(transaction, table);
    HeapWriter writer(transaction, table, scope.memory);
    writer.insert_all(before->reader(table.heap), before->reader(table.overflow), scope.interrupt);
    writer.finish();
    transaction.change_segment(table.heap).changes = before->segments[table.heap].changes;
}

void repack_table(const Table& old, bool analyze, WriteTransaction& transaction, StatementScope& scope) {
    repack_heap(old, transaction, scope);
    const std::shared_ptr<const Table> table = save_table(transaction, old);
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
    for (int round = 0;; ++round) {
        WriteTransaction transaction(store, patience, scope.interrupt);
        const FreeSpace& space = transaction.free_space();
        if (round == kMoveRounds || space.end() == space.used_pages()) return transaction.cut_tail();
        transaction.move_pages_down(scope.interrupt);
        transaction.commit(scope.interrupt);
    }
}

}  // namespace sortie::engine
