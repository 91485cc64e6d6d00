#pragma once

#include <string_view>

#include "planner/binder/operand_binder.hpp"
#include "planner/binder/subquery_binder.hpp"

namespace sortie::engine {

/// Comparisons of values and of rows, BETWEEN, IN, ANY and ALL. A single value is a row of one.
class ComparisonBinder {
public:
    ComparisonBinder(OperandBinder& operands, SubqueryBinder& subqueries, Typing& typing,
                     PlanningMeter& meter, Query& query)
        : operands_(operands), subqueries_(subqueries), typing_(typing), meter_(meter), query_(query) {}

    Expression bind_comparison(const syntax::Expr& expr, std::string_view op);
    Expression bind_between(const syntax::Expr& expr, bool symmetric);
    Expression bind_in_list(const syntax::Expr& expr);
    Expression bind_quantified(const syntax::Expr& expr, const syntax::Quantified& quantified);

private:
    Expression compare_rows(std::string_view op, Operands left, Operands right, std::size_t position);
    Expression compare_with_array(const syntax::Expr& expr, std::string_view op, bool negated);

    OperandBinder& operands_;
    SubqueryBinder& subqueries_;
    Typing& typing_;
    PlanningMeter& meter_;
    Query& query_;
};

}  // namespace sortie::engine
