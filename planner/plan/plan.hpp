#pragma once

// A query as a tree of nodes that say what to compute. The binder builds it and the optimizer rewrites it,
// with the fields that are marked as its own. How to compute it is for the physical plan to say.
//
// Only Project, Filter, Join and the leaves evaluate expressions. Sorts, aggregates and windows
// read plain columns, which a Project below them computes.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "planner/plan/expression.hpp"
#include "types/aggregate_signature.hpp"
#include "types/ordering.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

struct Table;
struct Index;

struct SortKey {
    ColumnId column;
    Direction direction;
    bool operator==(const SortKey&) const = default;
};
using Ordering = std::vector<SortKey>;

struct Scan {
    std::shared_ptr<const Table> table;
    std::string alias;
    /// For each output column, its position in the table.
    std::vector<std::size_t> fields;
    /// For UPDATE and DELETE: one more output column, the last, is the row's place as a bigint.
    bool with_row_id = false;
};

struct SourceScan {
    std::shared_ptr<const RowSource> source;
    std::vector<Expression> args;
    /// For each output column, its position in the source.
    std::vector<std::size_t> fields;
};

/// Reads Query::shared[index], which is computed once however many of these there are.
struct SharedScan {
    std::size_t index;
    /// For each output column, which of the shared plan's it is.
    std::vector<ColumnId> columns;
};

/// A SELECT without FROM reads one row of no columns.
struct Values {
    /// Shared, because a long INSERT should not be copied.
    std::shared_ptr<const std::vector<std::vector<Expression>>> rows;
};

struct Filter {
    Expression condition;
    /// The optimizer's: its conjuncts that can fail must see no row that its input would have dropped.
    bool is_pinned = false;
};

/// An expression for each output column. A column passed through may keep its id.
struct Project {
    std::vector<Expression> expressions;
};

enum class JoinKind : std::uint8_t {
    kInner,
    kLeft,
    kRight,
    kFull,
    kSemi,  // left rows that have a match
    kAnti,  // left rows that have none
    kMark,  // the optimizer's: every left row, and a last column that says whether it has a match
    // Only in a physical plan: the same as kSemi and kAnti, of the right rows.
    kRightSemi,
    kRightAnti,
};

enum class JoinMethod : std::uint8_t { kHashRight, kHashLeft, kLookUpRight };

inline bool keeps_left_rows_only(JoinKind kind) {
    return kind == JoinKind::kSemi || kind == JoinKind::kAnti || kind == JoinKind::kMark;
}

/// Whether a left row that has no match is of no use to it.
inline bool drops_unmatched_left(JoinKind kind) {
    return kind != JoinKind::kLeft && kind != JoinKind::kFull && kind != JoinKind::kAnti &&
           kind != JoinKind::kMark;
}

struct JoinKey {
    Expression left;
    Expression right;
    bool nulls_match = false;
};

/// Outputs the columns of both inputs, left first; semi and anti joins only the left's.
/// The optimizer may then drop or reorder any of them.
struct Join {
    JoinKind kind = JoinKind::kInner;
    /// Absent for a cross join. The optimizer moves what it can of this into `keys`.
    std::optional<Expression> condition;

    // The optimizer's.
    std::vector<JoinKey> keys;
    /// For kMark: the mark is the three-valued OR of this over the matches.
    std::optional<Expression> mark_test;
    /// For kMark with one key: the mark is that of `left IN (right)`, NULLs included.
    bool null_aware = false;
    JoinMethod method = JoinMethod::kHashRight;
    /// For lookups under a LIMIT: about how many left rows it will take to reach it.
    std::optional<double> left_rows_wanted;
};

struct AggregateCall {
    AggregateKind kind;
    Type result;
    std::vector<ColumnId> args;
    /// A boolean column. The Project below computes the arguments only where it is true.
    std::optional<ColumnId> filter;
    bool distinct = false;
    /// ORDER BY or WITHIN GROUP. With DISTINCT, the binder extends it to cover every argument.
    Ordering order;
    /// For percentiles: double precision or an array of it. May read the grouping columns.
    std::optional<Expression> fraction;
    /// The optimizer's: string_agg's second argument if it is a constant, which `args` then lacks.
    std::string separator;
};

/// Outputs the grouping columns, under the ids they have in the input, then a column for each call.
/// With no grouping columns there is always one row. With no calls this is DISTINCT.
struct Aggregate {
    std::vector<ColumnId> groups;
    std::vector<AggregateCall> calls;
};

struct FrameBound {
    enum class Kind : std::uint8_t {
        kUnboundedPreceding,
        kPreceding,
        kCurrentRow,
        kFollowing,
        kUnboundedFollowing
    };
    Kind kind;
    /// For kPreceding and kFollowing: the offset as written; a bigint for ROWS. Reads no column.
    std::optional<Expression> offset;
    /// For RANGE with an offset: a column that holds the sort key moved by it, in the key's form.
    std::optional<ColumnId> moved_key;
};

struct Frame {
    bool range = true;
    FrameBound start{FrameBound::Kind::kUnboundedPreceding};
    FrameBound end{FrameBound::Kind::kCurrentRow};
};

struct WindowCall {
    WindowKind kind;
    /// The arguments and result type of every kind; its own `kind` and `filter` count for kAggregate only.
    AggregateCall call;
    Frame frame;
};

/// Outputs its input's columns, then a column for each call. The optimizer adds the sort.
struct Window {
    std::vector<ColumnId> partition;
    Ordering order;
    std::vector<WindowCall> calls;
};

struct Sort {
    Ordering keys;
    /// Rows that tie must keep the order they came in.
    bool stable = false;
};

/// `count` and `offset` are bigints that read no column of the input.
struct Limit {
    std::optional<Expression> count;
    std::optional<Expression> offset;
    /// For WITH TIES: the columns on which rows tie.
    std::vector<ColumnId> ties;
};

/// DISTINCT ON: the first of each run of rows that agree on `keys`. The binder puts a Sort below.
struct Unique {
    std::vector<ColumnId> keys;
};

/// UNION ALL. The inputs' columns match the output's by position and type.
struct Append {};

struct Estimate {
    double rows = 0;
    /// The bytes of a packed row.
    double width = 0;
    /// For aggregates, and sorts with presorted or group keys: how many groups the input has.
    double groups = 1;
};

struct Plan {
    std::variant<Scan, SourceScan, SharedScan, Values, Filter, Project, Join, Aggregate, Window, Sort, Limit,
                 Unique, Append>
        node;
    std::vector<Plan> inputs;
    /// Filter, Sort, Limit and Unique output what their input does.
    std::vector<ColumnId> output;

    // The optimizer's.
    Estimate estimate;

    template <class Node>
    Node* as() {
        return std::get_if<Node>(&node);
    }
    template <class Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }
};

struct ColumnInfo {
    /// For EXPLAIN. Empty for a computed column, which is shown as its expression.
    std::string name;
    Type type;
    /// The optimizer's estimate of the average length of a Bytes value.
    double length = 0;
};

/// By ColumnId.
struct ColumnList : std::vector<ColumnInfo> {
    std::vector<Type> types_of(std::span<const ColumnId> ids) const {
        std::vector<Type> types;
        types.reserve(ids.size());
        for (const ColumnId id : ids) types.push_back((*this)[id].type);
        return types;
    }
};

struct Query {
    /// Its output is the result's columns. No node's output has an id twice.
    Plan root;
    /// WITH queries and other parts that are read more than once, and read no outer column.
    std::vector<Plan> shared;
    ColumnList columns;

    ColumnId add_column(std::string name, Type type) {
        columns.push_back({std::move(name), type});
        return static_cast<ColumnId>(columns.size() - 1);
    }
};

}  // namespace sortie::engine
