#include "api/c/listings.hpp"

namespace sortie::c {

static_assert(static_cast<int>(SqlType::kArray) == SORTIE_TYPE_ARRAY &&
              static_cast<int>(SqlType::kJsonb) == SORTIE_TYPE_JSONB);

ColumnListing::ColumnListing(std::vector<Column> described) : owned(std::move(described)) {
    for (const Column& column : owned) {
        columns.push_back({column.name.c_str(), static_cast<sortie_type>(column.type),
                           column.type_name.c_str(), column.not_null, column.default_value.c_str()});
    }
}

TableListing::TableListing(std::vector<TableInfo> described) : sortie_tables{}, owned_(std::move(described)) {
    for (TableInfo& table : owned_) {
        const std::vector<sortie_column>& columns = columns_.emplace_back(std::move(table.columns)).columns;
        std::vector<sortie_index>& indexes = indexes_.emplace_back();
        for (const IndexInfo& index : table.indexes) {
            std::vector<const char*>& keys = keys_.emplace_back();
            for (const std::string& key : index.keys) keys.push_back(key.c_str());
            indexes.push_back({index.name.c_str(), keys.data(), keys.size(), index.unique, index.primary,
                               index.condition.c_str()});
        }
        tables_.push_back({table.name.c_str(), table.view_query.c_str(), columns.data(), columns.size(),
                           indexes.data(), indexes.size(), table.rows});
    }
    tables = tables_.data();
    count = tables_.size();
}

}  // namespace sortie::c
