#pragma once

#include "planner/binder/aggregate_binder.hpp"
#include "planner/binder/json_calls.hpp"
#include "planner/binder/window_binder.hpp"

namespace sortie::engine {

/// Tells which kind of function a call is of, and binds those that are scalar or return sets.
class CallBinder {
public:
    CallBinder(OperandBinder& operands, Typing& typing, Query& query, CurrentBlock block)
        : operands_(operands), typing_(typing), query_(query), block_(block) {}
    CallBinder(const CallBinder&) = delete;

    Expression bind_call(const syntax::Expr& expr, const syntax::FunctionCall& call);

private:
    Expression bind_set_returning_call(const syntax::Expr& expr);
    Expression bind_call_with_over(const syntax::Expr& expr, const syntax::FunctionCall& call);
    Expression bind_scalar_call(const syntax::Expr& expr, const syntax::FunctionCall& call);

    JsonCallScope json_scope() const { return {operands_, typing_, *block_, query_}; }

    OperandBinder& operands_;
    Typing& typing_;
    Query& query_;
    CurrentBlock block_;
    AggregateBinder aggregates_{operands_, typing_, query_, block_};
    WindowBinder windows_{operands_, aggregates_, typing_, query_, block_};
};

}  // namespace sortie::engine
