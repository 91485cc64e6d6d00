#include "planner/binder/scope.hpp"

#include <algorithm>
#include <iterator>

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

bool is_reached_through(const ScopeColumn& column, std::string_view table) {
    return table.empty() ? !column.needs_table : column.table == table;
}

}  // namespace

const ScopeColumn* Scope::find(const syntax::ColumnName& name, std::size_t position) const {
    const ScopeColumn* found = nullptr;
    for (const ScopeColumn& column : columns) {
        const bool matches =
            column.ignores_case ? equal_ignoring_case(column.name, name.column) : column.name == name.column;
        const bool is_alias = column.is_whole_row && name.table.empty() && column.table == name.column;
        if (!(matches || is_alias) || !is_reached_through(column, name.table)) continue;
        if (found != nullptr)
            fail_at(position, sqlstate::kAmbiguousColumn, "column reference \"{}\" is ambiguous",
                    name.column);
        found = &column;
    }
    return found;
}

const ScopeColumn* Scope::find(ColumnId id) const {
    const auto found = std::ranges::find(columns, id, &ScopeColumn::id);
    return found == columns.end() ? nullptr : &*found;
}

bool Scope::has_table(std::string_view table) const { return contains(tables, table); }

std::vector<ScopeColumn> Scope::expand_star(std::string_view table) const {
    std::vector<ScopeColumn> found;
    std::ranges::copy_if(columns, std::back_inserter(found),
                         [&](const ScopeColumn& column) { return is_reached_through(column, table); });
    return found;
}

void Scope::append(Scope other, std::size_t position) {
    for (std::string& table : other.tables) {
        if (has_table(table))
            fail_at(position, sqlstate::kDuplicateAlias, "table name \"{}\" specified more than once", table);
        tables.push_back(std::move(table));
    }
    std::ranges::move(other.columns, std::back_inserter(columns));
    std::ranges::move(other.primary_keys, std::back_inserter(primary_keys));
}

void Scope::rename(const syntax::Alias& alias) {
    if (alias.name.empty()) return;
    std::erase_if(columns, [](const ScopeColumn& column) { return column.needs_table; });
    if (alias.columns.size() > columns.size()) {
        fail_at(alias.columns[columns.size()].position, sqlstate::kInvalidColumnReference,
                "table \"{}\" has {} columns available but {} columns specified", alias.name, columns.size(),
                alias.columns.size());
    }
    tables = {alias.name};
    for (ScopeColumn& column : columns) column.table = alias.name;
    for (std::size_t i = 0; i < alias.columns.size(); ++i) columns[i].name = alias.columns[i].text;
}

}  // namespace sortie::engine
