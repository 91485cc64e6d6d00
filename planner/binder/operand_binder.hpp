#pragma once

#include <functional>
#include <span>

#include "planner/binder/typing.hpp"

namespace sortie::engine {

/// How a clause, a call or a comparison binds the expressions inside it.
class OperandBinder {
public:
    using Body = std::function<Expression(Operands)>;

    virtual Operand bind(const syntax::Expr& expr) = 0;
    /// Calls `body` with operands that it may copy freely: each is still evaluated once.
    virtual Expression sharing(Operands operands, const Body& body) = 0;

    Operands bind_each(std::span<const syntax::Expr> exprs);
    /// The fields of a row. Any other value is a row of one.
    Operands bind_row(const syntax::Expr& expr);

protected:
    ~OperandBinder() = default;
};

}  // namespace sortie::engine
