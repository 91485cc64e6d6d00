#include "api/table_listing.hpp"

#include "session/commands/definitions.hpp"
#include "session/host/arguments.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/identifier.hpp"

namespace sortie::engine {
namespace {

std::vector<Column> list_columns(std::span<const TableColumn> columns) {
    std::vector<Column> listed;
    for (const TableColumn& column : columns) {
        if (!column.is_visible()) continue;
        listed.push_back(public_column(column.name, column.type));
        listed.back().not_null = column.not_null;
        listed.back().default_value = column.default_sql;
    }
    return listed;
}

IndexInfo list_index(const Index& index, const Table& table) {
    return {index.name, spell_keys(index, table), index.unique, index.origin == IndexOrigin::kPrimaryKey,
            index.condition ? table.columns[*index.condition].default_sql : ""};
}

}  // namespace

std::vector<TableInfo> list_tables(const Snapshot& snapshot, std::vector<TableInfo> listed) {
    const Catalog catalog(snapshot);
    catalog.for_each_name(NameKind::kTable, [&](std::string_view name) {
        const std::shared_ptr<const Table> table = catalog.find_table(name);
        listed.push_back(
            {table->name, "", list_columns(table->columns), {}, count_rows(snapshot, *table).rows});
        for (const Index& index : table->indexes) listed.back().indexes.push_back(list_index(index, *table));
    });
    catalog.for_each_name(NameKind::kView, [&](std::string_view name) {
        const std::shared_ptr<const View> view = catalog.find_view(name);
        listed.push_back({view->name, view->sql, list_columns(view->columns)});
    });
    std::ranges::sort(listed, {}, &TableInfo::name);
    return listed;
}

}  // namespace sortie::engine
