#pragma once

// Prints the SQL that is stored: views, defaults, checks and the expressions of indexes. It is resolved, so
// that it means the same whatever is added to the schema later, and in whichever zone it is read.
//
// It is printed by editing what the user wrote, and not from a tree. So it keeps its layout, and needs no
// rule for each syntax.

#include <functional>

#include "planner/binder/mentions.hpp"

namespace sortie::engine {

struct TextEdit {
    std::size_t start;
    std::size_t end;
    std::string text;
};

/// The text, with *, NATURAL and times spelt out, and with any other edits.
std::string print_resolved(std::string_view sql, const Mentions& mentions, std::vector<TextEdit> edits = {});

/// For an expression over one table, whose column i has the id i: spells each as the table now does.
std::vector<TextEdit> column_edits(std::string_view sql, const Mentions& mentions, const Table& table);

/// How a table or view has changed.
struct RelationChange {
    std::string old_name;
    std::string name;
    bool is_temporary = false;
    struct Column {
        std::string name;
        /// Among the columns that it had; absent for a new one.
        std::optional<std::size_t> old_position;
    };
    std::vector<Column> columns = {};
};

/// Gives each mention of it an alias by which the query sees the names that it saw before, and no new one
/// that it might take for another's: sample AS reading (id, sensor).
std::vector<TextEdit> relation_edits(std::string_view sql, const Mentions& mentions,
                                     const RelationChange& change, bool needs_schema);
/// Gives the quoted literals that were read as that type a cast, so that they stay so beside a column of
/// another.
std::vector<TextEdit> cast_edits(std::string_view sql, const Mentions& mentions, TypeId type);
/// For a temporary view, so that a later temporary table hides nothing lasting from it.
std::vector<TextEdit> schema_edits(const Mentions& mentions);

/// The names in calls such as nextval('name').
std::vector<syntax::Name> sequences_named_in(std::string_view sql);
std::string with_sequence_renamed(std::string_view sql, std::string_view from, std::string_view to);
std::string next_value_sql(std::string_view sequence);

}  // namespace sortie::engine
