#include "session/commands/definitions.hpp"

#include <fmt/ranges.h>
#include <set>

#include "types/ascii.hpp"
#include "types/identifier.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

std::string sql_literal(std::string_view text) { return in_quotes(text, '\''); }

std::string spelling_of_type(Type type) {
    const bool is_unbounded = type.id == TypeId::kChar && type.precision < 0;  // "character" would be char(1)
    return !is_unbounded ? type_name(type) : type.is_array ? "bpchar[]" : "bpchar";
}

std::string options_of(const Sequence& sequence) {
    return fmt::format("START WITH {} INCREMENT BY {} MINVALUE {} MAXVALUE {}{}", sequence.start,
                       sequence.increment, sequence.least, sequence.greatest,
                       sequence.cycles ? " CYCLE" : "");
}

std::string names_of_columns(std::span<const TableColumn> columns) {
    std::vector<std::string> names;
    for (const TableColumn& column : columns) {
        if (column.is_visible()) names.push_back(quote_identifier(column.name));
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

class Definitions {
public:
    explicit Definitions(const Catalog& catalog) : catalog_(catalog) {
        for_each_table([&](const Table& table) {
            for (const TableColumn& column : table.columns) {
                if (column.identity != Identity::kNone) of_identities_.insert(column.sequence);
            }
        });
        catalog.for_each_name(NameKind::kCollation, [&](std::string_view name) {
            add_collation(*catalog.find_collation(name.substr(1)));
        });
        catalog.for_each_name(NameKind::kSequence, [&](std::string_view name) {
            const Sequence own = *catalog.find_sequence(name);
            if (!of_identities_.contains(own.name))
                add("CREATE SEQUENCE {} AS {} {}", quote_identifier(name), type_name(own.type),
                    options_of(own));
        });
        // A table whose default takes from another's identity must come after it.
        for (const bool has_identity : {true, false}) {
            for_each_table([&](const Table& table) {
                if (std::ranges::all_of(table.columns, [](const TableColumn& column) {
                        return column.identity == Identity::kNone;
                    }) != has_identity)
                    add_table(table);
            });
        }
        for_each_table([&](const Table& table) { add_rows_and_indexes(table); });
        catalog.for_each_name(NameKind::kSequence, [&](std::string_view name) {
            const SequencePosition position = catalog.position_of(*catalog.find_sequence(name));
            add("SELECT setval({}, {}, {})", sql_literal(quote_identifier(name)), position.value,
                position.is_used);
        });
        catalog.for_each_name(NameKind::kView, [&](std::string_view name) { add_view(std::string(name)); });
    }

    std::vector<std::string> cells;

private:
    template <class... Args>
    void add(fmt::format_string<Args...> format, Args&&... args) {
        cells.insert(cells.end(), {fmt::format(format, std::forward<Args>(args)...), ""});
    }

    void for_each_table(const std::function<void(const Table&)>& visit) const {
        catalog_.for_each_name(NameKind::kTable,
                               [&](std::string_view name) { visit(*catalog_.find_table(name)); });
    }

    void add_collation(const Collation& collation) {
        if (collation.locale.empty())
            return add("CREATE COLLATION {} FROM \"C\"", quote_identifier(collation.name));
        add("CREATE COLLATION {} (provider = icu, locale = {}, deterministic = {})",
            quote_identifier(collation.name), sql_literal(collation.locale), collation.is_deterministic);
    }

    std::string definition_of(const TableColumn& column) const {
        std::string text = quote_identifier(column.name) + " " + spelling_of_type(column.type);
        if (column.collation) text += " COLLATE " + quote_identifier(column.collation->name);
        if (column.identity != Identity::kNone) {
            return text + fmt::format(" GENERATED {} AS IDENTITY (SEQUENCE NAME {} {})",
                                      column.identity == Identity::kAlways ? "ALWAYS" : "BY DEFAULT",
                                      quote_identifier(column.sequence),
                                      options_of(*catalog_.find_sequence(column.sequence)));
        }
        return text + (column.not_null ? " NOT NULL" : "") +
               (column.default_sql.empty() ? "" : " DEFAULT (" + column.default_sql + ")");
    }

    static std::string definition_of(const Check& check) {
        return fmt::format("CONSTRAINT {} CHECK ({})", quote_identifier(check.name), check.sql);
    }

    void add_comments(std::string_view kind, const auto& relation) {
        const std::string name = quote_identifier(relation.name);
        if (!relation.comment.empty())
            add("COMMENT ON {} {} IS {}", kind, name, sql_literal(relation.comment));
        for (const TableColumn& column : relation.columns) {
            if (!column.comment.empty())
                add("COMMENT ON COLUMN {}.{} IS {}", name, quote_identifier(column.name),
                    sql_literal(column.comment));
        }
    }

    void add_table(const Table& table) {
        std::vector<std::string> parts;
        for (const std::size_t i : table.visible_columns()) parts.push_back(definition_of(table.columns[i]));
        for (const Check& check : table.checks) {
            if (check.is_validated) parts.push_back(definition_of(check));
        }
        add("CREATE TABLE {} (\n    {}\n)", quote_identifier(table.name), fmt::join(parts, ",\n    "));
        for (const TableColumn& column : table.columns) {
            if (column.sequence.empty() || column.identity != Identity::kNone) continue;
            add("ALTER SEQUENCE {} OWNED BY {}.{}", quote_identifier(column.sequence),
                quote_identifier(table.name), quote_identifier(column.name));
        }
        add_comments("TABLE", table);
    }

    void add_rows_and_indexes(const Table& table) {
        const std::string name = quote_identifier(table.name);
        add("COPY {} ({}) FROM stdin", name, names_of_columns(table.columns));
        cells.back() = fmt::format("COPY public.{} TO STDOUT", name);
        for (const Check& check : table.checks) {
            if (!check.is_validated) add("ALTER TABLE {} ADD {} NOT VALID", name, definition_of(check));
        }
        for (const Index& index : table.indexes) {
            const char* nulls = index.nulls_are_equal ? " NULLS NOT DISTINCT" : "";
            const std::string keys = fmt::format("{}", fmt::join(spell_keys(index, table), ", "));
            if (index.origin == IndexOrigin::kCreateIndex) {
                add("CREATE {}INDEX {} ON {} ({}){}{}", index.unique ? "UNIQUE " : "",
                    quote_identifier(index.name), name, keys, nulls,
                    index.condition ? " WHERE " + table.columns[*index.condition].default_sql : "");
            } else {
                add("ALTER TABLE {} ADD CONSTRAINT {} {}{} ({})", name, quote_identifier(index.name),
                    index.origin == IndexOrigin::kPrimaryKey ? "PRIMARY KEY" : "UNIQUE", nulls, keys);
            }
        }
    }

    /// After those that it reads.
    void add_view(const std::string& first) {
        for (std::vector<std::string> path{first}; !path.empty();) {
            const std::shared_ptr<const View> view = catalog_.find_view(path.back());
            const auto unlisted = std::ranges::find_if(view->dependencies, [&](const std::string& name) {
                return catalog_.kind_of(name) == NameKind::kView && !views_listed_.contains(name) &&
                       !contains(path, name);
            });
            if (unlisted != view->dependencies.end()) {
                path.push_back(*unlisted);
                continue;
            }
            path.pop_back();
            if (!views_listed_.insert(view->name).second) continue;
            add("CREATE VIEW {} ({}) AS {}", quote_identifier(view->name), names_of_columns(view->columns),
                view->sql);
            add_comments("VIEW", *view);
        }
    }

    const Catalog& catalog_;
    std::set<std::string> of_identities_;
    std::set<std::string> views_listed_;
};

}  // namespace

std::vector<std::string> spell_keys(const Index& index, const Table& table) {
    std::vector<std::string> keys;
    for (const auto& [position, direction] : index.keys) {
        const TableColumn& column = table.columns[position];
        keys.push_back(fmt::format("{}{}",
                                   column.is_visible() ? quote_identifier(column.name) : column.default_sql,
                                   direction.suffix()));
    }
    return keys;
}

std::vector<std::string> describe_definitions(const Catalog& catalog) {
    return std::move(Definitions(catalog).cells);
}

}  // namespace sortie::engine
