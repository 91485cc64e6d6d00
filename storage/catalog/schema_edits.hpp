#pragma once

#include "storage/catalog/table.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

/// Leaves only what reading the rows that have it needs.
inline void retire_column(TableColumn& column) {
    column = {
        .type = column.type, .role = ColumnRole::kDropped, .earlier_value = std::move(column.earlier_value)};
}

/// From the description, with its computed columns. Its segment is the caller's to drop.
inline void remove_index(Table& table, std::size_t position) {
    const Index& index = table.indexes[position];
    for (const IndexKey& key : index.keys) {
        if (table.columns[key.column].role == ColumnRole::kComputed) retire_column(table.columns[key.column]);
    }
    if (index.condition) retire_column(table.columns[*index.condition]);
    table.indexes.erase(table.indexes.begin() + static_cast<std::ptrdiff_t>(position));
    if (!contains(table.columns, ColumnRole::kComputed, &TableColumn::role)) table.library_versions.clear();
}

}  // namespace sortie::engine
