#pragma once

#include <optional>

#include "planner/binder/call_binder.hpp"
#include "planner/binder/comparison_binder.hpp"
#include "planner/binder/plan_limits.hpp"

namespace sortie::engine {

/// Expressions. It passes comparisons and calls on to parts of their own.
class ExpressionBinder final : public OperandBinder {
public:
    ExpressionBinder(SubqueryBinder& subqueries, const BindEnvironment& environment, Typing& typing,
                     PlanLimits& limits, Query& query, CurrentBlock block)
        : subqueries_(subqueries),
          environment_(environment),
          typing_(typing),
          limits_(limits),
          query_(query),
          block_(block) {}

    Operand bind(const syntax::Expr& expr) override;
    Expression sharing(Operands operands, const Body& body) override;

private:
    Expression bind_node(const syntax::Expr& expr);
    Expression bind_collate(const syntax::Expr& expr, const syntax::Collate& collate);
    Expression bind_column(const syntax::ColumnName& name, std::size_t position);
    Expression bind_operation(const syntax::Expr& expr, const syntax::Operation& operation);
    Expression bind_construct(const syntax::Expr& expr, syntax::Construct construct);
    Expression bind_case(const syntax::Expr& expr, const Operand* operand);
    Expression bind_array(const syntax::Expr& expr, std::optional<Type> type);
    Expression bind_subquery(const syntax::Subquery& subquery, std::size_t position);

    SubqueryBinder& subqueries_;
    const BindEnvironment& environment_;
    Typing& typing_;
    PlanLimits& limits_;
    Query& query_;
    CurrentBlock block_;
    ComparisonBinder comparisons_{*this, subqueries_, typing_, environment_.meter, query_};
    CallBinder calls_{*this, typing_, query_, block_};
};

}  // namespace sortie::engine
