#pragma once

// What is known about one SELECT while its clauses are bound. An aggregate or window call is bound
// to the column that will hold its result, and waits here until the nodes that compute it are built.

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "planner/binder/scope.hpp"
#include "planner/plan/traversal.hpp"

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
    /// That of a text that it gives.
    DerivedCollation collation = {};
    /// It picks one of its texts by that collation, and so works on keyed_text().
    bool is_keyed = false;
};

/// Gives the call its column.
void add_result_column(PendingCall& call, Query& query);
Expression result_of(const PendingCall& call, const Query& query);

struct PendingSetCall {
    ColumnId id;
    std::string name;
    std::vector<Expression> args;
};

/// A call of grouping().
struct PendingGrouping {
    ColumnId id;
    std::vector<Expression> args;
    std::size_t position;
};

struct PendingWindow {
    WindowKind kind;
    PendingCall function;
    std::vector<Expression> partition;
    std::vector<SortValue> order;
    Frame frame;
    bool ignores_nulls = false;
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
    /// The FROM items to the left of the one being bound, which only LATERAL can read.
    std::vector<const Scope*> beside;
    /// For QUALIFY: the result columns, by their names.
    std::vector<std::pair<std::string, Expression>> results;
    /// The clause being bound, if it refuses aggregates, window functions or set-returning ones.
    std::string_view refuses_aggregates;
    std::string_view refuses_windows;
    std::string_view refuses_sets;

    std::vector<PendingCall> aggregates;
    std::vector<PendingWindow> windows;
    std::vector<PendingSetCall> set_calls;
    std::vector<PendingGrouping> groupings;
    /// Those of rank(value) WITHIN GROUP and its kin, which must be the same for a whole group.
    std::vector<Expression> direct_arguments;
    /// Its FROM names a recursive query, from within that query.
    bool reads_work_table = false;
    /// Where each column is first read outside an aggregate, for errors.
    std::map<ColumnId, std::size_t> first_use;
    /// ORDER BY and DISTINCT ON may repeat a call of the select list, and then mean that very call.
    bool may_repeat_calls = false;

    void start_clause(std::string_view refusing) {
        refuses_aggregates = refuses_windows = refuses_sets = refusing;
    }
    /// Whether any of these columns is the result of an aggregate or grouping(), or of a window function.
    bool has_aggregate_among(const ColumnSet& columns) const;
    bool has_window_among(const ColumnSet& columns) const;
    bool has_set_call_among(const ColumnSet& columns) const;
    /// For a construct that may skip its parts, since set-returning calls are always made.
    void refuse_set_calls_in(const Expression& value, std::string_view construct, std::size_t position) const;
    /// Whether the expression reads a column of this block's FROM.
    bool is_read_by(const Expression& expression) const;
    /// Whether a call that looks the same as an earlier one may share its result.
    bool may_share(const PendingCall& call) const { return may_repeat_calls || !is_volatile(call); }
};

/// The innermost block being bound. The parts of the binder all refer to one pointer, and those that
/// point it at a block of their own take a `QueryBlock*&` instead.
using CurrentBlock = QueryBlock* const&;

}  // namespace sortie::engine
