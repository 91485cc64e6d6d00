// The distinct values that some columns have among a plan's rows. Work that depends only on those columns can
// be done once for each such value, and joined back.
#pragma once

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// Another plan that gives the same rows as `rows`, under new ids. Unless `rows` is cheap and sure to repeat
/// itself, it becomes a shared plan, which must then read no outer column.
Plan read_again(Plan& rows, Query& query, Estimator& estimator);
/// Whether that needs no shared plan.
bool is_repeatable(const Plan& rows);

class Domain {
public:
    /// Only of the rows for which all of `guard` is true.
    Domain(Plan& rows, const ColumnSet& columns, Conjuncts guard, Query& query, Estimator& estimator);

    /// The columns of the rows by which values are told apart. They begin with those that were given.
    const std::vector<ColumnId>& columns() const { return columns_; }
    /// A plan whose columns stand for those, under new ids.
    Plan read() const;

private:
    Query& query_;
    std::vector<ColumnId> columns_;
    Plan values_;
};

}  // namespace sortie::engine
