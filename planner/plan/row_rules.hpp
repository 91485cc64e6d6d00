#pragma once

#include "planner/plan/plan.hpp"

#include <optional>

namespace sortie::engine {

/// What a table asks of each row, beside NOT NULL and its keys. Column i of the table has the id i.
struct RowRules {
    ColumnList columns;
    /// The positions of the computed columns, and the value of each.
    std::vector<std::size_t> computed;
    std::vector<Expression> values;
    /// For a partial index's key: the column that holds its condition, and comes before it.
    std::vector<std::optional<std::size_t>> conditions;
    /// In the order of Table::checks.
    std::vector<Expression> checks;
};

}  // namespace sortie::engine
