#pragma once

#include <optional>

#include "planner/binder/aggregate_binder.hpp"

namespace sortie::engine {

/// Calls with OVER, and their windows and frames.
class WindowBinder {
public:
    WindowBinder(OperandBinder& operands, AggregateBinder& aggregates, Typing& typing, Query& query,
                 CurrentBlock block)
        : operands_(operands), aggregates_(aggregates), typing_(typing), query_(query), block_(block) {}

    /// Leaves the call with the current block, and returns the column of its result.
    /// `aggregate` is given for WindowKind::kAggregate.
    Expression bind_window_call(const syntax::Expr& expr, WindowKind kind,
                                std::optional<AggregateKind> aggregate);

private:
    void bind_frame(const syntax::WindowSpec& spec, PendingWindow& window);

    OperandBinder& operands_;
    AggregateBinder& aggregates_;
    Typing& typing_;
    Query& query_;
    CurrentBlock block_;
};

}  // namespace sortie::engine
