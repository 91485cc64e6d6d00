// No rule can say how many rows `name LIKE '%green%'` keeps, or how many values `extract(year FROM day)` has.
// But a column's statistics hold a hundred or so of its values, and the expression can be tried on those.

#include "planner/estimate/estimator.hpp"
#include "planner/plan/constant_folding.hpp"
#include "planner/plan/same_expression.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

const Estimator::Trial* Estimator::try_out(const Expression& expression) const {
    constexpr std::size_t kMostTrials = 32;
    constexpr std::size_t kMostParts = 12;
    constexpr double kFewestRows = 5000;  // a smaller table is joined in less time than this takes
    if (!looks_closer_ || !expression.as<Call>() || count_parts(expression) > kMostParts) return nullptr;
    const ColumnSet read = columns_read(expression);
    const ColumnFacts facts = read.size() == 1 ? facts_of(*read.begin()) : ColumnFacts();
    if (!facts.statistics || facts.origin_rows < kFewestRows || has_subquery(expression)) return nullptr;
    for (const Trial& trial : trials_) {
        if (same_expression(trial.expression, expression)) return trial.results.empty() ? nullptr : &trial;
    }
    if (trials_.size() == kMostTrials) return nullptr;

    Trial& trial = trials_.emplace_back(Trial{expression, {}});
    const auto try_on = [&](const Value& value, double share) {
        Expression result = expression;
        substitute(result, {{*read.begin(), {query_.columns[*read.begin()].type, Constant{value}}}});
        fold_constants(result, interrupt_, &query_.zone);
        if (const auto* constant = result.as<Constant>()) trial.results.emplace_back(constant->value, share);
    };
    const ColumnStatistics& column = *facts.statistics;
    double uncommon = 1 - column.null_share;
    for (const ColumnStatistics::CommonValue& common : column.common) {
        try_on(common.value, common.share);
        uncommon -= common.share;
    }
    for (const Value& bound : column.histogram)
        try_on(bound, uncommon / static_cast<double>(column.histogram.size()));
    if (!trial.results.empty()) try_on({}, column.null_share);
    return trial.results.empty() ? nullptr : &trial;
}

}  // namespace sortie::engine
