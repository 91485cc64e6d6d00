#pragma once

#include "planner/binder/subquery_binder.hpp"

namespace sortie::engine {

/// UNION, INTERSECT and EXCEPT.
Relation bind_set_operation(const syntax::SetOperation& operation, SubqueryBinder& subqueries, Typing& typing,
                            PlanningMeter& meter, Query& query);

}  // namespace sortie::engine
