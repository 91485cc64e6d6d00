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

/// EXPLAIN ANALYZE, for asking about the figures of its nodes.
class Explained {
public:
    Explained(Connection& connection, const std::string& query) {
        for (const std::string& line : rows_of(connection, "EXPLAIN (ANALYZE, FORMAT JSON) " + query))
            json_ += line;
    }

    bool mentions(const std::string& text) const { return json_.find(text) != std::string::npos; }
    /// Of the topmost node of this type.
    double figure(const std::string& node_type, const std::string& name) const {
        const std::size_t node = json_.find(R"("Node Type": ")" + node_type + '"');
        const std::size_t at = json_.find('"' + name + "\":", node);
        if (at == std::string::npos) throw std::runtime_error(node_type + " has no " + name + " in " + json_);
        return std::stod(json_.substr(at + name.size() + 3, 32));
    }

private:
    std::string json_;
};

}  // namespace sortie::testing
