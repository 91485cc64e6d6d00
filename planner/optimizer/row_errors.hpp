#pragma once

// A subquery that becomes a join is computed for all its rows, also those that no outer row asks for. An
// error in one of those must not fail the query. So each row carries its error, if it has one, in a column,
// and the error is raised when an outer row meets it.

#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

class RowErrors {
public:
    /// Absent as long as nothing could fail.
    const std::optional<ColumnId>& column() const { return column_; }

    /// Filters the plan, but keeps the rows on which a conjunct fails.
    void filter(Plan& plan, Conjuncts conjuncts, Query& query);
    /// Makes a Project give NULL where an expression fails.
    void hold_in_project(Plan& project, Query& query);
    /// Gives each group of an Aggregate one of its rows' errors.
    void gather(Plan& aggregate, Query& query);
    /// For where the rows cannot be followed any further.
    void raise_now(Plan& plan);

    /// Raises the row's error, or else is `value`.
    Expression checked(Expression value) const;

private:
    void add(Plan& plan, std::vector<Expression> errors, Query& query);

    std::optional<ColumnId> column_;
};

}  // namespace sortie::engine
