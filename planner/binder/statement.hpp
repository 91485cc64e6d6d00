#pragma once

// A statement whose names are resolved and whose types are checked: what a session executes.
// Whether a name to be created is free, or one to be dropped exists, is left to the session.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/copy_options.hpp"
#include "planner/parser/commands.hpp"
#include "planner/plan/plan.hpp"
#include "planner/plan/row_rules.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

struct FileFormat;
namespace statement {

struct Select {
    Query query;
    /// For each of query.root.output.
    std::vector<std::string> names;
};

/// What INSERT, UPDATE and DELETE share. Query::afterwards starts with the expressions of RETURNING.
struct Write {
    /// A column that those expressions read.
    struct Input {
        enum class Source : std::uint8_t { kNewRow, kOldRow, kQuery };
        ColumnId id;
        Source source;
        std::size_t position;
    };

    std::shared_ptr<const Table> table;
    Query query = {};
    /// Null if there are none.
    std::shared_ptr<const RowRules> rules = nullptr;
    /// The names of RETURNING's columns.
    std::vector<std::string> returned = {};
    std::vector<Input> inputs = {};
};

/// For DO UPDATE, Query::afterwards goes on with its condition, and then the value of each assigned column.
/// They see the proposed row as the new one.
struct OnConflict {
    /// Positions among the table's indexes, and its columns. None is assigned by DO NOTHING.
    std::vector<std::size_t> arbiters;
    std::vector<std::size_t> assigned;
};

/// The query gives every column of the table, in order and in its type. Those that are not visible are NULL.
struct Insert : Write {
    std::optional<OnConflict> on_conflict = {};
    bool is_copy = false;

    bool updates() const { return on_conflict && !on_conflict->assigned.empty(); }
};

/// The query gives the new row as for Insert, then any inputs, and last the old row's id, once.
struct Update : Write {
    /// Positions in the table.
    std::vector<std::size_t> assigned;
};

/// The same, without a new row.
struct Delete : Write {};

struct Truncate {
    std::vector<std::shared_ptr<const Table>> tables;
    bool restarts_identity = false;
};

/// Marks an index that is yet to be built. It may also lack a name.
inline constexpr SegmentId kUnbuilt = ~SegmentId{0};

/// CREATE TABLE, INDEX or SEQUENCE, or any ALTER, as what the catalog should then hold.
struct SchemaChange {
    struct SequenceChange {
        Sequence sequence;
        /// Empty for a new one.
        std::string old_name;
        /// Absent if it stays.
        std::optional<SequencePosition> position;
    };
    /// What the query's rows, which are as for Insert, are for.
    enum class Rows : std::uint8_t { kChecked, kWritten };

    std::string tag;
    bool is_temporary = false;
    /// For IF NOT EXISTS: nothing is done if there is something of this name.
    std::string unless_exists = {};
    std::vector<std::string> notices = {};

    /// Null for a new table.
    std::shared_ptr<const Table> old_table = nullptr;
    std::optional<Table> table = {};
    /// For added columns whose default is known only now, such as now().
    std::vector<std::pair<std::size_t, Expression>> earlier_values = {};
    std::optional<Query> query = {};
    Rows rows = Rows::kWritten;
    std::shared_ptr<const RowRules> rules = nullptr;

    std::vector<SequenceChange> sequences = {};
    /// These only have new descriptions.
    std::vector<Table> other_tables = {};
    std::vector<View> views = {};
    /// With whatever depends on them.
    std::vector<syntax::Name> dropped_views = {};
    std::vector<std::string> dropped_sequences = {};
    /// A name that a view takes.
    std::string new_name = {};
};

struct Execute {
    std::string name;
    /// A literal may have no type yet.
    std::vector<Expression> args = {};
    ColumnList columns = {};
};

struct CreateView {
    View view;
    bool or_replace = false;
    /// The views that read it, spelt so that its new columns change nothing for them.
    std::vector<View> followers = {};
};

struct CreateCollation {
    Collation collation;
    bool if_not_exists = false;
};

/// Of CSV or the text format. A file in another format is loaded by an Insert.
struct CopyFrom {
    std::shared_ptr<const Table> table;
    /// For each column of the file, its position in the table.
    std::vector<std::size_t> columns;
    /// For each column of the table, an expression of its type that reads no column: its DEFAULT,
    /// or NULL. For use where `columns` leaves it out.
    std::vector<Expression> defaults;
    /// Absent for STDIN.
    std::optional<std::string> path;
    CopyOptions options;
    std::shared_ptr<const RowRules> rules = nullptr;
};

struct CopyTo {
    Select select;
    /// Absent for STDOUT.
    std::optional<std::string> path;
    const FileFormat* format;
    CopyOptions options;
    /// PARTITION_BY: the query's last columns, so many, are the texts that name each row's folders. It is
    /// sorted by them.
    std::size_t folder_columns = 0;
};

struct Analyze {
    /// Empty for all.
    std::vector<std::shared_ptr<const Table>> tables;
};

struct Explain {
    std::variant<Select, Insert, Update, Delete> target;
    bool analyze = false;
    bool json = false;
    bool timeline = false;
    /// COSTS OFF, TIMING OFF and SUMMARY OFF hide estimates, times of nodes, and total times.
    bool costs = true;
    bool timing = true;
    bool summary = true;
};

}  // namespace statement

struct BoundStatement {
    std::variant<statement::Select, statement::Insert, statement::Update, statement::Delete,
                 statement::Truncate, statement::SchemaChange, statement::Execute, statement::Prepare,
                 statement::Deallocate, statement::Discard, statement::CreateView, statement::CreateCollation,
                 statement::Drop, statement::CopyFrom, statement::CopyTo, statement::Analyze,
                 statement::Vacuum, statement::CheckDatabase, statement::Set, statement::Show,
                 statement::Transaction, statement::Explain>
        node;
    /// For $1, $2, ...: never kUnknown.
    std::vector<Type> parameter_types;
    /// It reads a file whose columns were worked out while binding, so bind it again for each run.
    bool reads_file = false;
    /// The types of such a file's columns may yet prove too narrow.
    bool has_sampled_types = false;
    /// False for a write that changes only temporary objects.
    bool writes_database = true;
    bool changes_sequences = false;
    /// See Query.
    bool goes_row_by_row = false;
};

}  // namespace sortie::engine
