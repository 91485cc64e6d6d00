#pragma once

// What is known about one SELECT while its clauses are bound. An aggregate or window call is bound
// to the column that will hold its result, and waits here until the nodes that compute it are built.

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "planner/binder/scope.hpp"

namespace sortie::engine {

struct SortValue {
    Expression value;
    Direction direction;
};

struct PendingCall {
    ColumnId id = 0;
    /// Its kind, result type, DISTINCT and fraction. The rest follows from the expressions below.
    AggregateCall call;
    std::vector<Expression> args;
    std::optional<Expression> filter;
    std::vector<SortValue> order;
};

struct PendingWindow {
    WindowKind kind;
    /// Its order is the window's.
    PendingCall function;
    std::vector<Expression> partition;
    Frame frame;
    /// For the frame's start and end: FrameBound::moved_key. They read the sort key as column `key`.
    std::optional<Expression> moved_keys[2];
    ColumnId key = 0;
};

bool is_volatile(const PendingCall& call);
bool is_same_call(const PendingCall& a, const PendingCall& b);
bool is_same_window_call(const PendingWindow& a, const PendingWindow& b);

struct QueryBlock {
    static constexpr std::string_view kInAggregate = "the arguments of an aggregate";

    /// The block of the enclosing query.
    QueryBlock* outer = nullptr;
    const syntax::Select* select = nullptr;
    Scope scope;
    /// The FROM items bound so far, which only LATERAL could read.
    std::vector<ScopeColumn> lateral;
    /// The clause being bound, if it refuses aggregates or window functions.
    std::string_view refuses_aggregates;
    std::string_view refuses_windows;

    std::vector<PendingCall> aggregates;
    std::vector<PendingWindow> windows;
    /// A set-returning function in a select list without FROM.
    std::optional<Plan> series;
    /// Where each column is first read outside an aggregate, for errors.
    std::map<ColumnId, std::size_t> first_use;
    /// ORDER BY and DISTINCT ON may repeat a call of the select list, and then mean that very call.
    bool may_repeat_calls = false;

    void start_clause(std::string_view refusing) { refuses_aggregates = refuses_windows = refusing; }
    /// Whether the expression reads a column of this block's FROM.
    bool is_read_by(const Expression& expression) const;
    /// Whether a call that looks the same as an earlier one may share its result.
    bool may_share(const PendingCall& call) const { return may_repeat_calls || !is_volatile(call); }
};

/// The innermost block being bound. The parts of the binder all refer to one pointer, and those that
/// point it at a block of their own take a `QueryBlock*&` instead.
using CurrentBlock = QueryBlock* const&;

}  // namespace sortie::engine
