#pragma once

#include <vector>

#include "planner/binder/operand_binder.hpp"
#include "planner/binder/query_block.hpp"

namespace sortie::engine {

/// Calls of aggregates.
class AggregateBinder {
public:
    AggregateBinder(OperandBinder& operands, Typing& typing, Query& query, CurrentBlock block)
        : operands_(operands), typing_(typing), query_(query), block_(block) {}

    /// Leaves the call with the block that it belongs to, and returns the column of its result.
    Expression bind_aggregate(const syntax::Expr& expr, AggregateKind kind);
    /// The same for rank(...) WITHIN GROUP and its kin, and for grouping().
    Expression bind_hypothetical(const syntax::Expr& expr, WindowKind kind);
    Expression bind_grouping(const syntax::Expr& expr);
    /// The call alone, which a window can use too.
    PendingCall bind_aggregate_call(const syntax::Expr& expr, AggregateKind kind);
    std::vector<SortValue> bind_sort_values(const std::vector<syntax::SortItem>& items);

private:
    Expression add_call(PendingCall pending, std::size_t position);
    void bind_arguments(const syntax::Expr& expr, PendingCall& pending);
    void choose_host_aggregate(const syntax::Expr& expr, Operands args, PendingCall& pending);
    void bind_ordered_set(const syntax::Expr& expr, PendingCall& pending);

    OperandBinder& operands_;
    Typing& typing_;
    Query& query_;
    CurrentBlock block_;
};

}  // namespace sortie::engine
