// A query as the executor runs it. The logical plan (plan.hpp) says what to compute. This says how: by which
// algorithm, in how much memory, in blocks of what size, and on how many threads.
//
// The tree is cut into *pipelines*. Rows leave a source, pass through steps, and end in a sink, which is then
// the source of the next pipeline:
//
//   pipeline 1    HeapScan -> Filter -> (the table of the) HashJoin
//   pipeline 2    HeapScan -> HashJoin -> Project -> HashAggregate
//   pipeline 3    HashAggregate -> Gather
//
// A node that can run in only one way keeps its logical struct. The others extend theirs.
#pragma once

#include <map>

#include "planner/estimate/block_sizing.hpp"
#include "planner/plan/plan.hpp"

namespace sortie::engine {

struct IndexAccess {
    struct Point {
        /// kEqual or kNotDistinct; or for at most one point kEqualsAny, and then the value is an array.
        Meaning meaning;
        Expression value;
    };
    struct Bound {
        /// For one key, or as a row for those after it too.
        std::vector<Expression> values;
        bool inclusive;
    };

    const Index* index = nullptr;
    /// Values for the leading keys of the index.
    std::vector<Point> points;
    /// Then what is known of the next: bounds, or what it begins with, or only that it is not NULL.
    std::optional<Bound> lower;
    std::optional<Bound> upper;
    std::optional<Expression> prefix;
    bool skips_nulls = false;
    bool backward = false;
    /// The columns that the points fix.
    std::vector<ColumnId> fixed;
    /// The estimated share of the table that this reads.
    double selectivity = 1;
    /// Workers may read stretches of it: it is read forward and to its end, and has a key that varies.
    bool is_divisible = false;

    /// Which of the points is an array.
    std::optional<std::size_t> list() const {
        const auto found = std::ranges::find(points, Meaning::kEqualsAny, &Point::meaning);
        return found == points.end() ? std::nullopt : std::optional<std::size_t>(found - points.begin());
    }
};

/// Of the rows that agree on the first `keys` sort keys, only the first `rows` and their ties matter.
struct GroupLimit {
    std::size_t keys;
    std::size_t rows;
};

/// One sort that an aggregate does for each group, and the calls that read its result.
struct GroupSort {
    Ordering order;
    std::optional<ColumnId> filter;
    /// A percentile must know how many values it has, so their NULLs are dropped before the sort.
    std::optional<ColumnId> required;
    std::vector<ColumnId> columns;
    std::vector<std::size_t> calls;
    SortMemoryPlan memory;
};

/// A test of one column that the filter above a scan makes. The scan may pass over rows that fail it.
struct ScanBound {
    /// A position in the table or the source.
    std::size_t field;
    /// A comparison with the value, or a test for NULL.
    Meaning meaning;
    Expression value;
};

namespace physical {

struct HeapScan : Scan {
    std::vector<ScanBound> bounds = {};
};

struct FunctionScan : SourceScan {
    std::vector<ScanBound> bounds = {};
};

struct IndexScan : Scan {
    IndexAccess access;
};

/// The right input fills a table, in which each left row is looked up. Its keys are plain columns.
struct HashJoin : Join {
    /// The right input is expected not to fit, and so is partitioned from the start.
    bool expects_to_spill = false;
    /// It is in the step of a recursive query, and its table serves every iteration.
    bool is_kept = false;
};

/// The right input is sorted by the keys and then by the swept column, and is searched for each left row. The
/// keys are plain columns.
struct SweepJoin : Join {
    struct Bound {
        ColumnId left;
        bool inclusive;
    };
    /// A bound on another right column, such as an interval's end where its start is swept. The condition
    /// tests it again.
    struct Reach {
        ColumnId right;
        ColumnId left;
        /// The right value must be at most the left, and not at least.
        bool is_downward;
    };

    /// Of each key.
    std::vector<Direction> directions;
    /// It ascends. A merge join has none, and any other has a bound on it.
    std::optional<ColumnId> swept;
    std::optional<Bound> lower;
    std::optional<Bound> upper;
    std::optional<Reach> reach;
    /// The left input is a sort that only makes the searches quicker.
    bool may_skip_sort = false;
};

/// The right input reads an index by the left row's columns, and runs for each row.
struct LookupJoin {
    JoinKind kind;
};

struct HashAggregate : Aggregate {};

/// What the aggregates that work on one group at a time have in common.
struct GroupAggregate : Aggregate {
    /// The order in which each group's rows arrive.
    Ordering presorted;
    std::vector<GroupSort> sorts;
};

/// Each group's rows arrive together.
struct SortedAggregate : GroupAggregate {};

/// There is one group, and its rows may arrive in any order.
struct PlainAggregate : GroupAggregate {};

/// Its partitions are too large to be morsels, so it stores all its rows, and workers take stretches of them.
struct DividedWindow : Window {};

struct AnySort : Sort {
    std::optional<GroupLimit> group_limit;
    /// Under a Limit: how many of its first rows will be read, or a guess at it.
    std::optional<std::size_t> expected_bound;
    /// For each worker.
    SortMemoryPlan memory;
};

struct FullSort : AnySort {};

struct IncrementalSort : AnySort {
    /// How many leading keys the input is already sorted by.
    std::size_t presorted;
};

struct GroupedSort : AnySort {
    /// This many leading keys make groups, which may come in any order.
    std::size_t group_keys;
};

/// Makes one stream of a pipeline's morsels, for a reader that must see every row, or the host.
struct Gather {
    bool keeps_order = true;
};

}  // namespace physical

/// Tests only for the alternatives that derive from `Base`. std::visit would put a function for every
/// alternative into the library, for each `Base`.
template <class Base, std::size_t Index, class Variant>
Base* get_if_derived(Variant& any) {
    if constexpr (std::is_base_of_v<Base, std::variant_alternative_t<Index, Variant>>) {
        if (Base* found = std::get_if<Index>(&any)) return found;
    }
    if constexpr (Index + 1 < std::variant_size_v<Variant>) return get_if_derived<Base, Index + 1>(any);
    return nullptr;
}

struct PhysicalPlan {
    std::variant<physical::HeapScan, physical::IndexScan, physical::FunctionScan, SharedScan, WorkTableScan,
                 Values, Filter, Project, ProjectSet, physical::HashJoin, physical::SweepJoin,
                 physical::LookupJoin, Lateral, physical::HashAggregate, physical::SortedAggregate,
                 physical::PlainAggregate, Window, physical::DividedWindow, physical::FullSort,
                 physical::IncrementalSort, physical::GroupedSort, Limit, Unique, Append, RecursiveUnion,
                 physical::Gather>
        node;
    std::vector<PhysicalPlan> inputs;
    std::vector<ColumnId> output;
    Estimate estimate;
    Ordering order;

    /// The pipeline to which it delivers its rows, in PhysicalQuery::pipelines.
    std::size_t pipeline = 0;
    /// For a node that holds rows: the most such nodes that are alive at once while it is, and the bytes that
    /// this leaves it. Otherwise 0.
    std::size_t crowd = 0;
    std::size_t share = 0;
    /// The most while it reads its input, which may be before those above it hold any rows.
    std::size_t filling_crowd = 0;

    /// `Node` may be a base: as<Aggregate>() finds every kind of aggregate.
    template <class Node>
    Node* as() {
        return get_if_derived<Node, 0>(node);
    }

    template <class Node>
    const Node* as() const {
        return const_cast<PhysicalPlan*>(this)->as<Node>();
    }
};

/// A narrower row takes about as long to work on as one of this many bytes.
inline constexpr double kLeastRowWork = 32;

struct Pipeline {
    /// How many workers the estimates call for. The source decides, once it knows its size.
    std::size_t workers = 1;
    /// How many the workspace has room for; 1 if the pipeline must not be divided.
    std::size_t affordable_workers = 1;
    /// How much of the source is worth one more worker.
    double bytes_per_worker = 1;
    /// A sorted source keeps rows that agree on this many leading keys in one morsel.
    std::size_t cut_keys = 0;
    /// It ends in a Gather, so its first rows may be gone before its last are read.
    bool is_streamed = false;

    std::size_t workers_for(double source_bytes, std::size_t most) const {
        return static_cast<std::size_t>(
            std::clamp(source_bytes / bytes_per_worker, 1.0, static_cast<double>(most)));
    }
};

struct PhysicalQuery {
    /// A Gather. Its output is the result's columns.
    PhysicalPlan root;
    /// For each of Query::shared.
    std::vector<PhysicalPlan> shared;
    /// A Gather for each subquery that is left in an expression, by its logical plan.
    std::map<const Plan*, PhysicalPlan> subplans;
    /// A Project that is never run as such, with the expressions of Query::afterwards.
    PhysicalPlan afterwards{Project{}};
    std::vector<Pipeline> pipelines;
    ColumnList columns;

    /// The memory that the shares divide, and the most nodes that ever divide it at once.
    std::size_t workspace = 0;
    std::size_t crowd = 0;

    /// Running it twice would call the host no more than running it once, and read no pipe twice.
    bool can_start_again = false;

    std::vector<Type> result_types() const { return columns.types_of(root.output); }
};

/// Replaces the plan by a node that reads it, and outputs the same.
template <class Node>
void put_above(PhysicalPlan& plan, Node node) {
    PhysicalPlan above{std::move(node), {}, plan.output, plan.estimate, plan.order};
    above.inputs.push_back(std::move(plan));
    plan = std::move(above);
}

}  // namespace sortie::engine
