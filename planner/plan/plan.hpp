#pragma once

// A query as a tree of nodes that say what to compute. The binder builds it and the optimizer rewrites it,
// with the fields that are marked as its own. How to compute it is for the physical plan to say.
//
// Only Project, Filter, the joins and the leaves evaluate expressions. Sorts, aggregates and windows
// read plain columns, which a Project below them computes.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "planner/plan/expression.hpp"
#include "types/aggregate_signature.hpp"
#include "types/collation.hpp"
#include "types/host_aggregate.hpp"
#include "types/ordering.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

class TableFunction;
struct Table;
struct Index;

struct SortKey {
    ColumnId column;
    Direction direction;
    bool operator==(const SortKey&) const = default;
};
using Ordering = std::vector<SortKey>;

struct RowRules;

struct Scan {
    std::shared_ptr<const Table> table;
    std::string alias;
    /// For each output column, its position in the table.
    std::vector<std::size_t> fields;
    /// For UPDATE and DELETE: one more output column, the last, is the row's place as a bigint.
    bool with_row_id = false;
    /// Null unless the table has computed columns, which can be relied on.
    std::shared_ptr<const RowRules> rules = nullptr;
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

/// The rows that the last iteration of a RecursiveUnion gave.
struct WorkTableScan {
    /// That node's. It counts as an outer column, so that nothing takes these rows to be the same each time.
    ColumnId id;
    /// The columns of that node's first input, from which these are estimated.
    std::vector<ColumnId> models;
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

struct SetCall {
    std::shared_ptr<const TableFunction> function;
    std::vector<ColumnId> args;
};

/// Outputs each input row as often as the longest call has values: its columns, then one for each call.
struct ProjectSet {
    std::vector<SetCall> calls;
    /// A last column counts each input row's values from 1.
    bool with_ordinality = false;
    /// A row for which there are none is given once, beside NULLs.
    bool keeps_empty = false;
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

enum class JoinMethod : std::uint8_t { kHashRight, kHashLeft, kLookUpRight, kSweepRight };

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
    /// For an as-of join, inner or left: of a row's matches, only the first in this order counts.
    Ordering nearest;
    JoinMethod method = JoinMethod::kHashRight;
    /// For lookups under a LIMIT: about how many left rows it will take to reach it.
    std::optional<double> left_rows_wanted;
};

/// Whether it never has to say which right rows went unmatched, or were NULL.
inline bool can_be_swept(const Join& join) {
    return (join.kind == JoinKind::kInner || join.kind == JoinKind::kLeft ||
            keeps_left_rows_only(join.kind)) &&
           !join.null_aware;
}

/// An inner or left join to a subquery that reads the input's row. Outputs the input's columns, then under
/// ids of its own the subquery's. The optimizer makes it a Join unless running it for each row is cheaper.
struct Lateral {
    JoinKind kind;
    Expression rows;
};

struct AggregateCall {
    AggregateKind kind;
    Type result;
    std::vector<ColumnId> args;
    /// A boolean column. The Project below computes the arguments only where it is true.
    std::optional<ColumnId> filter;
    bool distinct = false;
    /// ORDER BY or WITHIN GROUP. With DISTINCT, rows that tie in it count once, and it covers every argument.
    Ordering order;
    /// For percentiles: double precision or an array of it. May read the grouping columns.
    std::optional<Expression> fraction;
    /// The optimizer's: string_agg's second argument if it is a constant, which `args` then lacks.
    std::string separator;
    const HostAggregate* host = nullptr;
};

inline std::string_view name_of(const AggregateCall& call) {
    return call.host != nullptr ? call.host->name : aggregate_name(call.kind);
}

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
    /// For kPreceding and kFollowing: the offset as written; a bigint for ROWS and GROUPS. Reads no column.
    std::optional<Expression> offset;
    /// For RANGE with an offset: a column that holds the sort key moved by it, in the key's form.
    std::optional<ColumnId> moved_key;
};

struct Frame {
    enum class Unit : std::uint8_t { kRows, kRange, kGroups };
    enum class Exclusion : std::uint8_t { kNoOthers, kCurrentRow, kGroup, kTies };

    Unit unit = Unit::kRange;
    FrameBound start{FrameBound::Kind::kUnboundedPreceding};
    FrameBound end{FrameBound::Kind::kCurrentRow};
    Exclusion exclusion = Exclusion::kNoOthers;
};

struct WindowCall {
    WindowKind kind;
    /// The arguments and result type of every kind; the rest of it counts for kAggregate only.
    AggregateCall call;
    Frame frame;
    bool ignores_nulls = false;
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

/// WITH RECURSIVE: the first input's rows, then the second's again and again, until it gives none. The second
/// reads what was last given, through a WorkTableScan. Their columns match the output's as an Append's do.
struct RecursiveUnion {
    ColumnId id;
    /// UNION, as against UNION ALL.
    bool distinct;
};

struct Estimate {
    double rows = 0;
    /// The bytes of a packed row.
    double width = 0;
    /// For aggregates, and sorts with presorted or group keys: how many groups the input has.
    double groups = 1;
};

struct Plan {
    std::variant<Scan, SourceScan, SharedScan, WorkTableScan, Values, Filter, Project, ProjectSet, Join,
                 Lateral, Aggregate, Window, Sort, Limit, Unique, Append, RecursiveUnion>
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

/// The binder's: which collation a text has.
struct DerivedCollation {
    /// Where two meet, the later of these prevails. Two that are implicit, as columns' are, make a conflict.
    enum class Strength : std::uint8_t { kNone, kImplicit, kConflict, kExplicit };

    /// In Query::collations.
    std::uint32_t index = 0;
    Strength strength = Strength::kNone;
};

struct ColumnInfo {
    /// For EXPLAIN. Empty for a computed column, which is shown as its expression.
    std::string name;
    Type type;
    /// The optimizer's estimate of the average length of a Bytes value.
    double length = 0;
    DerivedCollation collation = {};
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
    std::vector<Collation> collations;
    TimeZone zone;
    /// It calls nextval() or setval().
    bool changes_sequences = false;
    /// An empty name may be any. If two calls may use the same one, each row must be finished before the
    /// next.
    std::vector<std::string> sequences_named = {};
    bool goes_row_by_row = false;
    /// What a statement evaluates by itself, for each row that it writes. They read no column of the plan's
    /// but its output.
    std::vector<Expression> afterwards;

    ColumnId add_column_like(ColumnId model) {
        columns.push_back(ColumnInfo(columns[model]));
        return static_cast<ColumnId>(columns.size() - 1);
    }

    ColumnId add_column(std::string name, Type type) {
        columns.push_back({std::move(name), type});
        return static_cast<ColumnId>(columns.size() - 1);
    }
};

}  // namespace sortie::engine
