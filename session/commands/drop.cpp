#include "session/commands/drop.hpp"

#include <set>

#include "planner/binder/sql_printer.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "storage/catalog/schema_edits.hpp"
#include "types/identifier.hpp"

namespace sortie::engine {
namespace {

using statement::ObjectKind;

std::optional<ObjectKind> kind_of_object(const Catalog& catalog, std::string_view name) {
    if (catalog.find_table(name)) return ObjectKind::kTable;
    if (catalog.find_view(name)) return ObjectKind::kView;
    if (catalog.kind_of(name) == NameKind::kSequence) return ObjectKind::kSequence;
    if (catalog.find_table_of_index(name)) return ObjectKind::kIndex;
    return catalog.has_name(name) ? std::optional(ObjectKind::kCollation) : std::nullopt;
}

void require_in_no_table(const std::string& collation, const Catalog& catalog) {
    catalog.for_each_name(NameKind::kTable, [&](std::string_view name) {
        for (const auto table = catalog.find_table(name); const TableColumn& column : table->columns) {
            if (!column.collation || column.collation->name != collation) continue;
            throw Error(sqlstate::kDependentObjectsStillExist,
                        fmt::format("cannot drop collation {} because other objects depend on it",
                                    quote_identifier(collation)),
                        {},
                        fmt::format("Column {} of table {} has it.", quote_identifier(column.name),
                                    quote_identifier(name)));
        }
    });
}

/// Whether it is temporary, and its name in the catalog.
using Target = std::pair<bool, std::string>;

std::set<Target> existing_targets(const statement::Drop& drop, const Stores& stores,
                                  const Handlers& handlers) {
    const bool is_index = drop.kind == ObjectKind::kIndex;
    const bool is_collation = drop.kind == ObjectKind::kCollation;
    std::set<Target> targets;
    for (const auto& [name, position, schema] : drop.names) {
        const Catalog catalog = stores.catalog(schema == syntax::Schema::kTemporary);
        const std::string listed = is_collation ? catalog_name_of_collation(name) : name;
        const std::optional<ObjectKind> kind = kind_of_object(catalog, listed);
        if (kind == drop.kind) {
            if (is_collation) require_in_no_table(name, catalog);
            targets.emplace(schema == syntax::Schema::kTemporary, listed);
        } else if (kind) {
            fail(sqlstate::kWrongObjectType, "\"{}\" is not {} {}", name, is_index ? "an" : "a",
                 name_of(drop.kind));
        } else if (drop.if_exists) {
            handlers.notify("NOTICE",
                            fmt::format("{} \"{}\" does not exist, skipping", name_of(drop.kind), name));
        } else {
            fail(is_index || is_collation ? sqlstate::kUndefinedObject : sqlstate::kUndefinedTable,
                 "{} \"{}\" does not exist", name_of(drop.kind), name);
        }
    }
    return targets;
}

std::vector<Target> views_reading(const Target& target, const Stores& stores) {
    std::vector<Target> views;
    for (const bool is_temporary : {false, true}) {
        if (target.first && !is_temporary) continue;
        const Catalog catalog = stores.catalog(is_temporary);
        const std::string dependency = dependency_on(target.second, is_temporary == target.first);
        catalog.for_each_name(NameKind::kView, [&](std::string_view name) {
            if (contains(catalog.find_view(name)->dependencies, dependency))
                views.emplace_back(is_temporary, name);
        });
    }
    return views;
}

/// Adds the views that would be left without something they read, if CASCADE allows it.
void add_dependent_views(std::set<Target>& targets, const statement::Drop& drop, const Stores& stores,
                         const Handlers& handlers) {
    for (std::vector<Target> unvisited(targets.begin(), targets.end()); !unvisited.empty();) {
        const Target target = std::move(unvisited.back());
        unvisited.pop_back();
        for (const Target& view : views_reading(target, stores)) {
            if (!targets.insert(view).second) continue;
            if (!drop.cascade) {
                throw Error(
                    sqlstate::kDependentObjectsStillExist,
                    fmt::format(
                        "cannot drop {} {} because other objects depend on it", name_of(drop.kind),
                        quote_identifier(target.second.substr(drop.kind == ObjectKind::kCollation ? 1 : 0))),
                    {},
                    fmt::format("View {} reads it. Use DROP ... CASCADE to drop that too.",
                                quote_identifier(view.second)));
            }
            handlers.notify("NOTICE", "drop cascades to view " + quote_identifier(view.second));
            unvisited.push_back(view);
        }
    }
}

void drop_index(WriteTransaction& transaction, Table table, const std::string& name) {
    const auto index = std::ranges::find(table.indexes, name, &Index::name);
    if (index->origin != IndexOrigin::kCreateIndex) {
        fail(sqlstate::kDependentObjectsStillExist,
             "cannot drop index {0} because constraint {0} on table {1} requires it", quote_identifier(name),
             quote_identifier(table.name));
    }
    transaction.drop_segment(index->segment);
    remove_index(table, position_of(table.indexes, name, &Index::name));
    save_table(transaction, std::move(table));
}

/// Takes a sequence out of the tables that stay, if CASCADE allows it.
void release_sequence(const std::string& sequence, bool cascade, WriteTransaction& transaction,
                      const Handlers& handlers) {
    const Catalog catalog(transaction.current());
    catalog.for_each_name(NameKind::kTable, [&](std::string_view name) {
        Table table = *catalog.find_table(name);
        bool has_changed = false;
        for (TableColumn& column : table.columns) {
            const bool is_used =
                contains(sequences_named_in(column.default_sql), sequence, &syntax::Name::text);
            const std::string user = fmt::format("default value for column {} of table {}",
                                                 quote_identifier(column.name), quote_identifier(name));
            if (is_used && (!cascade || column.identity != Identity::kNone)) {
                throw Error(sqlstate::kDependentObjectsStillExist,
                            fmt::format("cannot drop sequence {} because other objects depend on it",
                                        quote_identifier(sequence)),
                            {}, fmt::format("The {} uses it.", user));
            }
            if (is_used) handlers.notify("NOTICE", "drop cascades to " + user);
            if (is_used) column.default_sql.clear();
            has_changed |= is_used || column.sequence == sequence;
            if (column.sequence == sequence) column.sequence.clear();
        }
        if (has_changed) save_table(transaction, std::move(table));
    });
}

/// Those of a kind that `is_wanted`, with whatever depends on them, and without a word.
void drop_temporary(ObjectKind kind, NameKind listed_as, WriteTransaction& temporary,
                    const std::function<bool(std::string_view)>& is_wanted) {
    statement::Drop drop{.kind = kind, .cascade = true};
    Catalog(temporary.current()).for_each_name(listed_as, [&](std::string_view name) {
        if (is_wanted(name)) drop.names.push_back(syntax::full_name(std::string(name), true));
    });
    drop_objects(
        drop, {[&](bool) -> auto& { return temporary; }, [&](bool) { return Catalog(temporary.current()); }},
        {});
}

}  // namespace

std::string_view name_of(ObjectKind kind) {
    return kind == ObjectKind::kTable      ? "table"
           : kind == ObjectKind::kIndex    ? "index"
           : kind == ObjectKind::kView     ? "view"
           : kind == ObjectKind::kSequence ? "sequence"
                                           : "collation";
}

void drop_objects(const statement::Drop& drop, const Stores& stores, const Handlers& handlers) {
    std::set<Target> targets = existing_targets(drop, stores, handlers);
    add_dependent_views(targets, drop, stores, handlers);
    statement::Drop owned{.kind = ObjectKind::kSequence, .cascade = drop.cascade};
    for (const auto& [is_temporary, name] : targets) {
        WriteTransaction& transaction = stores.writer(is_temporary);
        const Catalog catalog(transaction.current());
        if (const auto table = catalog.find_table(name)) {
            for (const TableColumn& column : table->columns) {
                if (!column.sequence.empty())
                    owned.names.push_back(syntax::full_name(column.sequence, is_temporary));
            }
            drop_table(transaction, *table);
        } else if (const auto view = catalog.find_view(name)) {
            drop_view(transaction, *view);
        } else if (const auto sequence = catalog.find_sequence(name)) {
            release_sequence(name, drop.cascade, transaction, handlers);
            drop_sequence(transaction, *sequence);
        } else if (drop.kind == ObjectKind::kCollation) {
            drop_collation(transaction, *catalog.find_collation(name.substr(1)));
        } else {
            drop_index(transaction, *catalog.find_table_of_index(name), name);
        }
    }
    if (!owned.names.empty()) drop_objects(owned, stores, handlers);
}

void clear_before_commit(WriteTransaction& temporary) {
    drop_temporary(ObjectKind::kTable, NameKind::kTable, temporary, [&](std::string_view name) {
        const std::shared_ptr<const Table> table = Catalog(temporary.current()).find_table(name);
        if (table->on_commit == OnCommit::kDeleteRows && count_rows(temporary.current(), *table).rows > 0)
            empty_table(temporary, *table);
        return table->on_commit == OnCommit::kDrop;
    });
}

void drop_everything(WriteTransaction& temporary) {
    const auto any = [](std::string_view) { return true; };
    drop_temporary(ObjectKind::kView, NameKind::kView, temporary, any);
    drop_temporary(ObjectKind::kTable, NameKind::kTable, temporary, any);
    drop_temporary(ObjectKind::kSequence, NameKind::kSequence, temporary, any);
}

}  // namespace sortie::engine
