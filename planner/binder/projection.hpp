#pragma once

#include <utility>
#include <vector>

#include "planner/plan/plan.hpp"
#include "planner/plan/same_expression.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Collects the expressions that a sort, an aggregate or a window wants as plain columns.
class Projection {
public:
    Projection(Plan& plan, Query& query, const Interrupt& interrupt)
        : plan_(plan), query_(query), interrupt_(interrupt) {}

    /// The column that holds the expression's value, or will after apply().
    ColumnId column_for(Expression expression);
    /// Puts a Project on the plan, if there is anything to compute. It keeps the plan's columns.
    void apply();

private:
    Plan& plan_;
    Query& query_;
    const Interrupt& interrupt_;
    std::vector<std::pair<ColumnId, Expression>> computed_;
};

/// Makes the plan output just these values, in this order.
void project_values(Plan& plan, std::vector<Expression> values, Query& query);

}  // namespace sortie::engine
