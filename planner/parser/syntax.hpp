#pragma once

// A statement as it was written. Nothing here has been looked up, and only casts have a type.
// Each `position` is a byte offset in the SQL text.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "planner/parser/commands.hpp"
#include "planner/parser/definitions.hpp"
#include "planner/plan/plan.hpp"

namespace sortie::engine::syntax {

struct Query;
struct CallClauses;

/// A name that no function has.
inline constexpr std::string_view kBarePath = "'file'";

struct Literal {
    enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kString };
    Kind kind;
    std::string text;
};

struct Parameter {
    std::size_t index;
};

/// `table` may be empty. An empty `column` is *.
struct ColumnName {
    std::string table;
    std::string column;
};

struct Default {};

/// One operator before one argument, or one between each two: a + b - c. A list, and not a tree,
/// so that its length is not its depth.
struct Operation {
    std::vector<Name> operators;
};

/// The forms that need nothing but their arguments.
enum class Construct : std::uint8_t {
    kAnd,
    kOr,
    kNot,
    kIsNull,
    kIsNotNull,
    kIsTrue,
    kIsFalse,
    kIsUnknown,
    kNotDistinct,
    kBetween,
    kBetweenSymmetric,
    kInList,        // the operand, then the list
    kSearchedCase,  // condition, result, ..., the ELSE result
    kSimpleCase,    // the operand, then as above
    kRow,
    kArray,
    kSubscript,  // the array and an index, or the two ends of a slice
    // Only in GROUP BY.
    kRollup,
    kCube,
    kGroupingSets,
};

/// x op ANY (y) or x op ALL (y), where y is a subquery or an array.
struct Quantified {
    std::string op;
    bool all;
};

struct Cast {
    Type type;
};

struct Collate {
    std::string name;
};

struct FunctionCall {
    std::string name;
    /// Null if there are none.
    std::unique_ptr<CallClauses> clauses;
};

struct Subquery {
    enum class Kind : std::uint8_t { kValue, kExists, kArray };
    Kind kind;
    std::unique_ptr<Query> query;
    /// A hash of its text, by which GROUP BY and ORDER BY are seen to repeat it.
    std::size_t fingerprint = 0;
};

struct Expr {
    std::size_t position = 0;
    std::variant<Literal, Parameter, ColumnName, Default, Operation, Construct, Quantified, Cast, Collate,
                 FunctionCall, Subquery>
        node;
    std::vector<Expr> args;

    template <class Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }
    bool is(Construct construct) const { return as<Construct>() != nullptr && *as<Construct>() == construct; }
};

struct SortItem {
    Expr expr;
    Direction direction;
};

struct FrameEdge {
    FrameBound::Kind kind;
    std::optional<Expr> offset;
};

struct WindowSpec {
    std::size_t position = 0;
    /// The named window that this one builds on; empty if none.
    std::string base;
    /// OVER w, as against OVER (w).
    bool is_only_name = false;
    std::vector<Expr> partition;
    std::vector<SortItem> order;
    bool has_frame = false;
    Frame::Unit unit = Frame::Unit::kRange;
    FrameEdge start{FrameBound::Kind::kUnboundedPreceding};
    FrameEdge end{FrameBound::Kind::kCurrentRow};
    Frame::Exclusion exclusion = Frame::Exclusion::kNoOthers;
};

/// What the standard's JSON_ARRAY, JSON_OBJECT and their aggregates may say.
struct JsonClauses {
    /// ABSENT ON NULL.
    bool skips_nulls = false;
    bool has_unique_keys = false;
    std::optional<Type> returning = {};
};

struct CallClauses {
    bool star = false;
    bool distinct = false;
    bool within_group = false;
    /// IGNORE NULLS or RESPECT NULLS, if either was written.
    std::optional<bool> ignores_nulls;
    std::vector<SortItem> order;
    std::optional<Expr> filter;
    std::optional<WindowSpec> over;
    /// For each argument, the name it was given with =>, or nothing. Empty if none has one.
    std::vector<std::string> argument_names;
    std::optional<JsonClauses> json;
};

/// Those of a FunctionCall, which may have none.
inline const CallClauses& clauses_of(const Expr& call) {
    static const CallClauses none;
    const auto& clauses = call.as<FunctionCall>()->clauses;
    return clauses ? *clauses : none;
}

struct Alias {
    /// Empty if there is none.
    std::string name;
    std::vector<Name> columns;
};

struct FromItem;

struct TableFunction {
    /// One FunctionCall, or with ROWS FROM several. FROM 'file' is a call of kBarePath.
    std::vector<Expr> calls;
    bool ordinality = false;
    /// The alias gives each column a type.
    bool has_column_types = false;
    std::vector<Type> column_types = {};
};

struct Join {
    JoinKind kind;
    std::vector<FromItem> sides;
    std::optional<Expr> on;
    std::vector<Name> using_columns;
    bool natural = false;
    bool as_of = false;
    /// Where the word NATURAL is, and where the right side ends.
    std::size_t natural_position = 0;
    std::size_t end = 0;
};

struct FromItem {
    std::size_t position = 0;
    std::variant<Name, std::unique_ptr<Query>, TableFunction, Join> node;
    Alias alias;
    bool lateral = false;
    /// For a table: the text of its name and its alias.
    std::size_t start = 0;
    std::size_t end = 0;
};

struct Target {
    Expr expr;
    /// Empty if there is none.
    std::string alias;
};

struct Select {
    bool distinct = false;
    std::vector<Expr> distinct_on;
    std::vector<Target> targets;
    std::vector<FromItem> from;
    std::optional<Expr> where;
    std::vector<Expr> group_by;
    /// GROUP BY DISTINCT, which drops repeated sets.
    bool group_distinct = false;
    /// GROUP BY ALL with no list: by each result column that has no aggregate.
    bool group_by_all = false;
    std::optional<Expr> having;
    std::optional<Expr> qualify;
    std::vector<std::pair<std::string, WindowSpec>> windows;
};

/// The cells of VALUES, row by row. A dump has millions, nearly all literals, so those are packed.
class Values {
public:
    std::size_t width = 0;

    std::size_t row_count() const { return cells_.size() / width; }
    /// Returns the bytes that it now takes, if it was packed.
    std::optional<std::size_t> add(Expr cell);
    /// A literal is unpacked into `space`.
    const Expr& cell(std::size_t row, std::size_t column, Expr& space) const;

private:
    struct Cell {
        std::size_t position;
        /// In `texts_`; or with no kind, in `others_`.
        std::uint32_t start;
        std::uint32_t length;
        std::optional<Literal::Kind> kind;
    };

    std::vector<Cell> cells_;
    std::string texts_;
    std::vector<Expr> others_;
};

struct SetOperation {
    enum class Kind : std::uint8_t { kUnion, kIntersect, kExcept };
    Kind kind;
    bool all;
    /// Two, or for UNION more.
    std::vector<std::unique_ptr<Query>> operands;
};

struct CommonTable {
    std::size_t position = 0;
    Alias alias;
    std::unique_ptr<Query> query;
    std::optional<bool> materialized;
    /// How often it is named by others, and by itself.
    std::size_t uses = 0;
    std::size_t own_uses = 0;
};

struct Query {
    std::size_t position = 0;
    std::vector<CommonTable> with;
    std::variant<Select, Values, SetOperation> body;
    std::vector<SortItem> order;
    std::optional<Expr> limit;
    std::optional<Expr> offset;
    bool with_ties = false;

    bool has_clauses() const { return !with.empty() || !order.empty() || limit || offset; }
};

using Assignments = std::vector<std::pair<Name, Expr>>;

struct OnConflict {
    std::size_t position = 0;
    /// It has a constraint's name, or keys, or neither.
    IndexDefinition target;
    /// None for DO NOTHING.
    Assignments assignments;
    std::optional<Expr> where;
};

struct Returning {
    /// None if there is no such clause.
    std::vector<Target> targets;
    /// Empty for `old` and `new`.
    Name old_name;
    Name new_name;
};

struct Insert {
    enum class Overriding : std::uint8_t { kNothing, kSystemValue, kUserValue };

    Name table;
    Alias alias;
    std::vector<Name> columns;
    Overriding overriding = Overriding::kNothing;
    /// Null for DEFAULT VALUES.
    std::unique_ptr<Query> source;
    std::optional<OnConflict> on_conflict;
    Returning returning;
};

/// UPDATE, or without assignments DELETE.
struct Modify {
    FromItem table;
    Assignments assignments;
    std::vector<FromItem> from;
    std::optional<Expr> where;
    Returning returning;
};

struct CreateTable {
    Name name;
    bool if_not_exists = false;
    std::vector<ColumnDefinition> columns;
    std::vector<Constraint> constraints;
    /// For CREATE TABLE AS and SELECT INTO.
    std::unique_ptr<Query> query;
    std::vector<Name> column_names;
    bool with_data = true;
    OnCommit on_commit = OnCommit::kPreserveRows;
};

struct Execute {
    std::string name;
    std::vector<Expr> args;
};

/// One of COPY's or EXPLAIN's.
struct Option {
    Name name;
    std::optional<std::string> value;
    std::vector<Name> columns;
};

struct CreateCollation {
    Name name;
    bool if_not_exists = false;
    /// FROM another, or else with options.
    std::optional<Name> model;
    std::vector<Option> options;
};

struct Copy {
    Name table;
    std::vector<Name> columns;
    /// For COPY TO. A table is given as the query that reads it.
    std::unique_ptr<Query> query;
    /// A literal or a parameter.
    std::optional<Expr> path;
    std::vector<Option> options;
};

struct Truncate {
    std::vector<Name> tables;
    bool restarts_identity = false;
};

struct Analyze {
    std::vector<Name> tables;
};

struct Statement {
    std::variant<std::unique_ptr<Query>, Insert, Modify, Truncate, CreateTable, CreateIndex, CreateView,
                 CreateCollation, CreateSequence, Alter, Copy, Analyze, Execute, statement::Prepare,
                 statement::Deallocate, statement::Discard, statement::Drop, statement::Vacuum,
                 statement::CheckDatabase, statement::Set, statement::Show, statement::Transaction>
        node;
    /// The WITH before an INSERT, UPDATE or DELETE.
    std::vector<CommonTable> with;
    /// Present if the statement is under EXPLAIN.
    std::optional<std::vector<Option>> explain;
};

}  // namespace sortie::engine::syntax
