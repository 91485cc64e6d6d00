#include "session/commands/storage_listing.hpp"

#include "storage/catalog/catalog.hpp"
#include "storage/table/space_usage.hpp"

namespace sortie::engine {

std::vector<std::string> describe_storage(const Snapshot& snapshot, const std::optional<std::string>& only,
                                          StatementScope& scope) {
    const Catalog catalog(snapshot);
    std::vector<std::string> cells;
    const auto add = [&](std::string_view name) {
        const std::shared_ptr<const Table> table = catalog.find_table(name);
        if (!table) fail(sqlstate::kUndefinedTable, "table \"{}\" does not exist", name);
        for (const SpaceUsed& part : space_used_by(*table, snapshot, scope.memory, scope.interrupt)) {
            cells.insert(cells.end(),
                         {table->name, std::string(part.kind), part.name, std::to_string(part.rows),
                          std::to_string(part.bytes), part.encodings});
        }
    };
    only ? add(*only) : catalog.for_each_name(NameKind::kTable, add);
    return cells;
}

}  // namespace sortie::engine
