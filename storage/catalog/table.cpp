#include "storage/catalog/table.hpp"

#include "storage/buffer/page.hpp"

namespace sortie::engine {

std::vector<Type> Table::types() const {
    std::vector<Type> types;
    types.reserve(columns.size());
    for (const TableColumn& column : columns) types.push_back(column.type);
    return types;
}

std::size_t Table::columns_under(std::size_t layout_number) const {
    if (layout_number > added_columns) fail_damaged("some rows have more columns than their table");
    return columns.size() - added_columns + layout_number;
}

std::optional<std::size_t> Table::find_column(std::string_view column) const {
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i].is_visible() && columns[i].name == column) return i;
    }
    return {};
}

std::vector<std::size_t> Table::visible_columns() const {
    std::vector<std::size_t> positions;
    positions.reserve(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i].is_visible()) positions.push_back(i);
    }
    return positions;
}

}  // namespace sortie::engine
