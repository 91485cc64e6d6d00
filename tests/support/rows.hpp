#pragma once

#include <sortie/sortie.hpp>
#include <string>
#include <vector>

namespace sortie::testing {

/// Each row as psql -At would print it, but with NULL spelt out.
inline std::vector<std::string> rows_of(Connection& connection, const std::string& query) {
    std::vector<std::string> rows;
    for (const Row& row : connection.query(query)) {
        std::string& line = rows.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i) {
            line.append(i == 0 ? "" : "|").append(row.is_null(i) ? "NULL" : row.get<std::string_view>(i));
        }
    }
    return rows;
}

/// Every row of every table and view, as text.
inline std::string contents_of(Connection& connection) {
    std::string contents;
    for (const TableInfo& table : connection.tables()) {
        contents += table.name + " with " + std::to_string(table.indexes.size()) + " indexes\n";
        for (const std::string& row : rows_of(connection, "SELECT * FROM " + table.name + " ORDER BY 1"))
            contents += row + "\n";
    }
    return contents;
}

}  // namespace sortie::testing
