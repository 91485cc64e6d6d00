#pragma once

#include <string>
#include <vector>

#include "planner/parser/syntax.hpp"

namespace sortie::engine {

struct ScopeColumn {
    /// Empty for the merged column of a USING.
    std::string table;
    std::string name;
    ColumnId id;
    /// USING has merged it, so only `table.name` finds it.
    bool needs_table = false;
    /// It comes from a file's header, and is found in any letter case.
    bool ignores_case = false;
    /// It is all that a function gives, and is also found by the function's alias.
    bool is_whole_row = false;
    /// By an outer join.
    bool may_be_padded = false;
};

/// The names that one FROM clause, or a part of it, offers.
struct Scope {
    /// Grouping by a table's primary key fixes its other columns.
    struct PrimaryKey {
        std::vector<ColumnId> key;
        std::vector<ColumnId> columns;
    };

    std::vector<ScopeColumn> columns;
    std::vector<std::string> tables;
    std::vector<PrimaryKey> primary_keys;

    /// Null if there is none. Throws 42702 if there are several.
    const ScopeColumn* find(const syntax::ColumnName& name, std::size_t position) const;
    const ScopeColumn* find(ColumnId id) const;
    bool has_table(std::string_view table) const;
    /// What `table.*` stands for, or with no table `*`.
    std::vector<ScopeColumn> expand_star(std::string_view table) const;

    /// Throws 42712 if both have a table of the same name.
    void append(Scope other, std::size_t position);
    /// Makes all of it one table.
    void rename(const syntax::Alias& alias);
};

}  // namespace sortie::engine
