#pragma once

// A statement whose names are resolved and whose types are checked: what a session executes.
// Whether a name to be created is free, or one to be dropped exists, is left to the session.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "planner/parser/commands.hpp"
#include "planner/plan/plan.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace statement {

struct Select {
    Query query;
    /// For each of query.root.output.
    std::vector<std::string> names;
};

/// The query gives every column of the table, in order and in its type.
struct Insert {
    std::shared_ptr<const Table> table;
    Query query;
};

/// The query gives the new row as for Insert, then the old row's id, once.
struct Update {
    std::shared_ptr<const Table> table;
    Query query;
    /// Positions in the table.
    std::vector<std::size_t> assigned;
};

/// The query gives only the row's id, once.
struct Delete {
    std::shared_ptr<const Table> table;
    Query query;
};

struct Truncate {
    std::vector<std::shared_ptr<const Table>> tables;
};

struct CreateTable {
    std::string name;
    bool if_not_exists = false;
    std::vector<TableColumn> columns;
    /// PRIMARY KEY and UNIQUE, perhaps without names. The columns of a primary key are already not_null.
    std::vector<Index> constraints;
    /// For CREATE TABLE AS, unless WITH NO DATA: the rows, as for Insert.
    std::optional<Query> query;
};

struct CreateIndex {
    std::shared_ptr<const Table> table;
    /// Perhaps without a name.
    Index index;
    bool if_not_exists = false;
};

struct CreateView {
    View view;
    bool or_replace = false;
};

struct CreateCollation {
    Collation collation;
    bool if_not_exists = false;
};

/// With PostgreSQL's defaults for the format filled in, and checked against each other.
struct CopyOptions {
    enum class Header : std::uint8_t { kNone, kPresent, kMatch };

    /// If not, PostgreSQL's text format.
    bool csv = false;
    char delimiter = '\t';
    char quote = '"';
    char escape = '"';
    std::string null = "\\N";
    Header header = Header::kNone;
    /// Each has a flag for every column of the file.
    std::vector<bool> force_quote;
    std::vector<bool> force_not_null;
    std::vector<bool> force_null;
    /// ESCAPE_FORMULAS: a ' goes before text that a spreadsheet would take for a formula.
    bool escape_formulas = false;
    /// ENCODING, for COPY FROM: "UTF8", "LATIN1", "WIN1252" or "UTF-16".
    std::string encoding = "UTF8";
};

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
};

struct CopyTo {
    Select select;
    /// Absent for STDOUT.
    std::optional<std::string> path;
    CopyOptions options;
};

struct Analyze {
    /// Empty for all.
    std::vector<std::shared_ptr<const Table>> tables;
};

struct Explain {
    std::variant<Select, Insert, Update, Delete> target;
    bool analyze = false;
    bool json = false;
    /// COSTS OFF, TIMING OFF and SUMMARY OFF hide estimates, times of nodes, and total times.
    bool costs = true;
    bool timing = true;
    bool summary = true;
};

}  // namespace statement

struct BoundStatement {
    std::variant<statement::Select, statement::Insert, statement::Update, statement::Delete,
                 statement::Truncate, statement::CreateTable, statement::CreateIndex, statement::CreateView,
                 statement::CreateCollation, statement::Drop, statement::CopyFrom, statement::CopyTo,
                 statement::Analyze, statement::Vacuum, statement::CheckDatabase, statement::Set,
                 statement::Show, statement::Transaction, statement::Explain>
        node;
    /// For $1, $2, ...: never kUnknown.
    std::vector<Type> parameter_types;
    /// It reads a file whose columns were worked out while binding, so bind it again for each run.
    bool reads_file = false;
};

}  // namespace sortie::engine
