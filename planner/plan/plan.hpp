#pragma once

// A query as a tree of nodes. The binder says what to compute, with the nodes and fields that are
// not marked as the optimizer's; the optimizer rewrites the same tree to say how.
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

/// The optimizer's choice to read a table through an index.
struct IndexAccess {
    struct Bound {
        Expression value;
        bool inclusive;
    };
    const Index* index = nullptr;
    /// Values for the leading columns of the index, then bounds on the next one.
    std::vector<Expression> equal;
    std::optional<Bound> lower;
    std::optional<Bound> upper;
    bool backward = false;
    /// The columns that `equal` fixes.
    std::vector<ColumnId> fixed;
    /// The estimated share of the table that this reads.
    double selectivity = 1;
    /// Threads may read stretches of it: it is read forward and to its end, and has a key that varies.
    bool is_divisible = false;
};

struct Scan {
    std::shared_ptr<const Table> table;
    std::string alias;
    /// For each output column, its position in the table.
    std::vector<std::size_t> fields;
    /// For UPDATE and DELETE: one more output column, the last, is the row's place as a bigint.
    bool with_row_id = false;
    std::optional<IndexAccess> access;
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
    /// For each output column, its position in the shared plan's output.
    std::vector<std::size_t> fields;
};

/// A SELECT without FROM reads one row of no columns.
struct Values {
    /// Shared, because a long INSERT should not be copied.
    std::shared_ptr<const std::vector<std::vector<Expression>>> rows;
};

struct Filter {
    Expression condition;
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
};

inline bool keeps_left_rows_only(JoinKind kind) {
    return kind == JoinKind::kSemi || kind == JoinKind::kAnti || kind == JoinKind::kMark;
}

/// When optimizing ends, both sides are plain columns.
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
    /// The right input is an index scan that reads the left row's columns, and runs for each row.
    bool lookup = false;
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

    // The optimizer's.
    /// If not, each group's rows arrive together.
    bool hashed = false;
    /// The order in which each group's rows arrive.
    Ordering presorted;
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

/// Of the rows that agree on the first `keys` sort keys, only the first `rows` and their ties matter.
struct GroupLimit {
    std::size_t keys;
    std::size_t rows;
};

struct Sort {
    Ordering keys;

    // The optimizer's.
    /// How many leading keys the input is already sorted by. Above 0, this is an incremental sort.
    std::size_t presorted = 0;
    /// Rows that tie must keep the order they came in.
    bool stable = false;
    /// If above 0, this many leading keys make groups, which may come in any order.
    std::size_t group_keys = 0;
    std::optional<GroupLimit> group_limit;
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
    Ordering order;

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

struct Query {
    /// Its output is the result's columns. No node's output has an id twice.
    Plan root;
    /// WITH queries that are read more than once and read no outer column. One may read earlier ones.
    std::vector<Plan> shared;
    /// By ColumnId.
    std::vector<ColumnInfo> columns;

    ColumnId add_column(std::string name, Type type) {
        columns.push_back({std::move(name), type});
        return static_cast<ColumnId>(columns.size() - 1);
    }

    std::vector<Type> types_of(std::span<const ColumnId> ids) const {
        std::vector<Type> types;
        types.reserve(ids.size());
        for (const ColumnId id : ids) types.push_back(columns[id].type);
        return types;
    }
};

}  // namespace sortie::engine
