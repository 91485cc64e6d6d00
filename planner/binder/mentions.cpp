#include "planner/binder/mentions.hpp"

#include "planner/binder/scope.hpp"
#include "types/identifier.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

void note_star(Mentions& mentions, const Scope& scope, std::string_view table, std::size_t position) {
    const std::vector<ScopeColumn> columns = scope.expand_star(table);
    // A file's columns, which are found in any case, may change too.
    const auto is_stored = [&](const ScopeColumn& column) {
        return column.ignores_case ||
               std::ranges::any_of(mentions.relations, [&](const Mentions::Relation& own) {
                   return contains(own.columns, column.id);
               });
    };
    for (const ScopeColumn& column : columns) mentions.used.insert(column.id);
    if (std::ranges::none_of(scope.columns, is_stored)) return;

    const bool needs_tables =
        !table.empty() || std::ranges::any_of(scope.columns, [&](const ScopeColumn& column) {
            return column.table != columns[0].table;
        });
    std::string list;
    for (const ScopeColumn& column : columns) {
        const std::string qualifier = needs_tables ? column.table : "";
        const auto is_namesake = [&](const ScopeColumn& other) {
            return other.name == column.name &&
                   (qualifier.empty() ? !other.needs_table : other.table == qualifier);
        };
        if (std::ranges::count_if(scope.columns, is_namesake) > 1) {
            mentions.counts_columns = true;
            return;
        }
        list += (list.empty() ? "" : ", ") + (qualifier.empty() ? "" : quote_identifier(qualifier) + ".") +
                quote_identifier(column.name);
    }
    mentions.stars.push_back({position, std::move(list)});
}

}  // namespace sortie::engine
