#include "storage/catalog/catalog.hpp"

namespace sortie::engine {

std::vector<Type> Table::types() const {
    std::vector<Type> types;
    types.reserve(columns.size());
    for (const TableColumn& column : columns) types.push_back(column.type);
    return types;
}

std::shared_ptr<const Table> Catalog::find_table(std::string_view name) const {
    const auto found = tables.find(name);
    return found == tables.end() ? nullptr : found->second;
}

std::shared_ptr<const View> Catalog::find_view(std::string_view name) const {
    const auto found = views.find(name);
    return found == views.end() ? nullptr : found->second;
}

std::shared_ptr<const Table> Catalog::find_table_of_index(std::string_view index) const {
    for (const auto& [name, table] : tables) {
        for (const Index& candidate : table->indexes) {
            if (candidate.name == index) return table;
        }
    }
    return nullptr;
}

bool Catalog::has_name(std::string_view name) const {
    return tables.contains(name) || views.contains(name) || find_table_of_index(name) != nullptr;
}

}  // namespace sortie::engine
