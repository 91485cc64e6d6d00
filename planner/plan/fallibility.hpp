#pragma once

// Whether an expression may raise an error. One that cannot may be moved to rows that the query would never
// have given it, such as those below a join or outside its CASE.

#include "planner/plan/expression.hpp"

namespace sortie::engine {

/// Whether it is a call that turns its argument's errors into values.
inline bool catches_errors(const Expression& expression) {
    const auto* call = expression.as<Call>();
    return call &&
           (call->function->meaning == Meaning::kAttempt || call->function->meaning == Meaning::kErrorOf);
}
/// False only for an expression that is sure to raise no error, whatever rows it is given.
bool can_fail(const Expression& expression);
/// The same, but false if it has a subquery, or if what can fail reads no column.
bool can_fail_for_some_rows(const Expression& expression);

}  // namespace sortie::engine
