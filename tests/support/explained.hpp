#pragma once

#include <sortie/sortie.hpp>
#include <stdexcept>
#include <string>

#include "tests/support/rows.hpp"

namespace sortie::testing {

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
        const std::size_t next_node = json_.find(R"("Node Type")", node + 1);
        if (at >= next_node) throw std::runtime_error(node_type + " has no " + name + " in " + json_);
        return std::stod(json_.substr(at + name.size() + 3, 32));
    }

private:
    std::string json_;
};

}  // namespace sortie::testing
