#pragma once

#include "planner/binder/subquery_binder.hpp"

namespace sortie::engine {

/// UNION, INTERSECT and EXCEPT, of the operation's first `count` operands.
Relation bind_set_operation(const syntax::SetOperation& operation, std::size_t count,
                            SubqueryBinder& subqueries, Typing& typing, PlanningMeter& meter, Query& query);

/// DISTINCT: the plan then outputs just these columns.
void drop_repeats(Plan& plan, std::vector<ColumnId> columns, Query& query);

}  // namespace sortie::engine
