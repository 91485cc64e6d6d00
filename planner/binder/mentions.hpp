#pragma once

#include <string>
#include <vector>

#include "planner/parser/name.hpp"
#include "planner/plan/plan.hpp"
#include "planner/plan/traversal.hpp"
#include "types/type.hpp"

namespace sortie::engine {

/// What binding a text found at places in it.
struct Mentions {
    /// A table or view, with its alias.
    struct Relation {
        std::size_t start;
        std::size_t end;
        std::string name;
        std::string alias;
        bool is_temporary;
        /// For each of its visible columns, what the query calls it, and its id.
        std::vector<std::string> column_names;
        std::vector<ColumnId> columns;
    };
    struct Replacement {
        /// Where what it replaces starts.
        std::size_t position;
        std::string text;
    };

    std::vector<Relation> relations;
    std::vector<std::pair<std::size_t, ColumnId>> columns;
    /// Those and the ones that *, USING and NATURAL read.
    ColumnSet used;
    std::vector<Replacement> stars;
    /// Literals of type timestamptz, as their values in UTC.
    std::vector<Replacement> instants;
    /// For each NATURAL, where that word is; and its USING, at the end of its right side.
    std::vector<std::pair<std::size_t, Replacement>> natural_joins;
    /// Some columns are known only by their places, so the tables must keep theirs.
    bool counts_columns = false;
    /// It makes JSON of a whole row, whose keys are the names of the columns.
    bool has_whole_row = false;
    /// Where each quoted literal is, and the type that it was given.
    std::vector<std::pair<std::size_t, Type>> literals;
};

struct Scope;

/// For `table.*`, or with no table `*`. It needs spelling out only if it reads a table, a view or a file.
void note_star(Mentions& mentions, const Scope& scope, std::string_view table, std::size_t position);

}  // namespace sortie::engine
