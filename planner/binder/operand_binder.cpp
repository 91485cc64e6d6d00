#include "planner/binder/operand_binder.hpp"

#include "planner/plan/rewriting.hpp"
#include "types/failure.hpp"

namespace sortie::engine {

Operands OperandBinder::bind_each(std::span<const syntax::Expr> exprs) {
    Operands operands;
    operands.reserve(exprs.size());
    for (const syntax::Expr& expr : exprs) operands.push_back(bind(expr));
    return operands;
}

Operands OperandBinder::bind_row(const syntax::Expr& expr) {
    constexpr std::size_t kLongestComparedRow = 100;  // each field deepens the expression
    if (!expr.is(syntax::Construct::kRow)) return list_of(bind(expr));
    if (expr.args.size() > kLongestComparedRow)
        fail_at(expr.position, sqlstate::kTooManyColumns, "a row can have at most {} entries",
                kLongestComparedRow);
    return bind_each(expr.args);
}

}  // namespace sortie::engine
