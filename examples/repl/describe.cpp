#include "examples/repl/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>

#include "examples/repl/file.hpp"
#include "examples/repl/sql_text.hpp"

namespace repl {
namespace {

bool matches_pattern(const std::string* pattern, const std::string& name) {
    if (pattern == nullptr) return true;
    std::string glob;
    bool is_quoted = false;
    for (const char letter : pattern->substr(0, pattern->find_last_not_of(';') + 1)) {
        if (letter == '"') {
            is_quoted = !is_quoted;
        } else if (is_quoted) {
            glob += {'\\', letter};
        } else {
            glob += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        }
    }
    return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

std::string definition_of(const sortie::IndexInfo& index) {
    return fmt::format("{}btree ({}){}",
                       index.primary  ? "PRIMARY KEY, "
                       : index.unique ? "UNIQUE, "
                                      : "",
                       fmt::join(index.keys, ", "),
                       index.condition.empty() ? "" : " WHERE " + index.condition);
}

Listing describe_table(const sortie::TableInfo& table) {
    const bool is_view = !table.view_query.empty();
    Listing listing{{{{"Column"}, {"Type"}, {"Nullable"}, {"Default"}},
                     fmt::format("{} \"{}\"", is_view ? "View" : "Table", table.name)}};
    for (const sortie::Column& column : table.columns)
        listing.rows.push_back(
            {column.name, column.type_name, column.not_null ? "not null" : "", column.default_value});
    std::string& footer =
        listing.layout.footer.emplace(is_view ? "View definition:\n " + table.view_query + "\n" : "");
    if (!table.indexes.empty()) footer += "Indexes:\n";
    for (const sortie::IndexInfo& index : table.indexes)
        footer += fmt::format("    \"{}\" {}\n", index.name, definition_of(index));
    return listing;
}

Listing describe_file(sortie::Connection& connection, const std::string& path) {
    Listing listing{{{{"Column"}, {"Type"}}, fmt::format("File \"{}\"", path), ""}};
    const sortie::Result result =
        connection.query(fmt::format("SELECT * FROM {} LIMIT 0", in_quotes(path, '\'')));
    for (const sortie::Column& column : result.columns())
        listing.rows.push_back({column.name, column.type_name});
    return listing;
}

Listing list_relations(const std::vector<sortie::TableInfo>& tables) {
    Listing listing{{{{"Name"}, {"Type"}, {"Rows", true}}, "List of relations"}};
    for (const sortie::TableInfo& table : tables) {
        const bool is_view = !table.view_query.empty();
        listing.rows.push_back(
            {table.name, is_view ? "view" : "table", is_view ? "" : std::to_string(table.rows)});
    }
    return listing;
}

Listing list_indexes(const std::vector<sortie::TableInfo>& tables, const std::string* pattern) {
    Listing listing{{{{"Name"}, {"Table"}, {"Definition"}}, "List of indexes"}};
    for (const sortie::TableInfo& table : tables) {
        for (const sortie::IndexInfo& index : table.indexes) {
            if (matches_pattern(pattern, index.name))
                listing.rows.push_back({index.name, table.name, definition_of(index)});
        }
    }
    return listing;
}

}  // namespace

std::vector<Listing> describe(sortie::Connection& connection, std::string_view command,
                              const std::string* pattern) {
    std::vector<sortie::TableInfo> tables = connection.tables();
    const Listing indexes = list_indexes(tables, pattern);
    if (command == "di") return {indexes};
    std::erase_if(tables, [&](const sortie::TableInfo& table) {
        return !matches_pattern(pattern, table.name) || command == (table.view_query.empty() ? "dv" : "dt");
    });
    if (command != "d" || pattern == nullptr) return {list_relations(tables)};

    std::vector<Listing> listings;
    std::ranges::transform(tables, std::back_inserter(listings), describe_table);
    if (!indexes.rows.empty()) listings.push_back(indexes);
    const std::string path = pattern->substr(0, pattern->find_last_not_of(';') + 1);
    const bool is_glob_of_files =
        path.find_first_of("*?[") != path.npos && path.find_first_of("./") != path.npos;
    if (listings.empty() && (identity_of(path) || is_glob_of_files)) return {describe_file(connection, path)};
    if (listings.empty())
        throw sortie::Error("42P01", fmt::format("did not find any relation named \"{}\"", *pattern));
    return listings;
}

}  // namespace repl
