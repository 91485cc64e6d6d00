#include "session/commands/statistics.hpp"

#include "storage/catalog/catalog_store.hpp"
#include "storage/table/analyze.hpp"

namespace sortie::engine {

void update_statistics(Table table, WriteTransaction& transaction, StatementScope& scope) {
    table.statistics = analyze(transaction.current(), table, scope.memory, scope.interrupt);
    transaction.change_segment(table.heap).changes = 0;
    save_table(transaction, std::move(table));
}

void refresh_statistics(std::string_view name, WriteTransaction& transaction, StatementScope& scope) {
    const std::shared_ptr<const Table> current = Catalog(transaction.current()).find_table(name);
    const Table& table = *current;
    if (needs_analyzing(transaction.current(), table)) {
        update_statistics(table, transaction, scope);
    } else {
        refresh_counts(transaction, table);
    }
}

}  // namespace sortie::engine
