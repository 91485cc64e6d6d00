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

std::set<std::string> existing_targets(const statement::Drop& drop, const Catalog& catalog,
                                       const Handlers& handlers) {
    const bool is_index = drop.kind == ObjectKind::kIndex;
    const bool is_collation = drop.kind == ObjectKind::kCollation;
    std::set<std::string> targets;
    for (const syntax::Name& written : drop.names) {
        const std::string& name = written.text;
        const std::string listed = is_collation ? catalog_name_of_collation(name) : name;
        const std::optional<ObjectKind> kind = kind_of_object(catalog, listed);
        if (kind == drop.kind) {
            if (is_collation) require_in_no_table(name, catalog);
            targets.insert(listed);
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

/// Adds the views that would be left without something they read, if CASCADE allows it.
void add_dependent_views(std::set<std::string>& targets, const statement::Drop& drop, const Catalog& catalog,
                         const Handlers& handlers) {
    for (std::vector<std::string> unvisited(targets.begin(), targets.end()); !unvisited.empty();) {
        const std::string target = std::move(unvisited.back());
        unvisited.pop_back();
        catalog.for_each_name(NameKind::kView, [&](std::string_view name) {
            const std::shared_ptr<const View> view = catalog.find_view(name);
            if (std::ranges::count(view->dependencies, target) == 0 || !targets.emplace(name).second) return;
            if (!drop.cascade) {
                throw Error(
                    sqlstate::kDependentObjectsStillExist,
                    fmt::format("cannot drop {} {} because other objects depend on it", name_of(drop.kind),
                                quote_identifier(target.substr(drop.kind == ObjectKind::kCollation ? 1 : 0))),
                    {},
                    fmt::format("View {} reads it. Use DROP ... CASCADE to drop that too.",
                                quote_identifier(name)));
            }
            handlers.notify("NOTICE", "drop cascades to view " + quote_identifier(name));
            unvisited.emplace_back(name);
        });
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

}  // namespace

std::string_view name_of(ObjectKind kind) {
    return kind == ObjectKind::kTable      ? "table"
           : kind == ObjectKind::kIndex    ? "index"
           : kind == ObjectKind::kView     ? "view"
           : kind == ObjectKind::kSequence ? "sequence"
                                           : "collation";
}

void drop_objects(const statement::Drop& all, syntax::Schema schema, WriteTransaction& transaction,
                  StatementScope& scope) {
    statement::Drop statement = all;
    std::erase_if(statement.names, [&](const syntax::Name& name) { return name.schema != schema; });
    const Catalog catalog(transaction.current());
    std::set<std::string> targets = existing_targets(statement, catalog, *scope.handlers);
    add_dependent_views(targets, statement, catalog, *scope.handlers);
    std::vector<std::string> owned;
    for (const std::string& name : targets) {
        if (const auto table = catalog.find_table(name)) {
            for (const TableColumn& column : table->columns) {
                if (!column.sequence.empty()) owned.push_back(column.sequence);
            }
            drop_table(transaction, *table);
        } else if (const auto view = catalog.find_view(name)) {
            drop_view(transaction, *view);
        } else if (const auto sequence = catalog.find_sequence(name)) {
            release_sequence(name, statement.cascade, transaction, *scope.handlers);
            drop_sequence(transaction, *sequence);
        } else if (statement.kind == ObjectKind::kCollation) {
            drop_collation(transaction, *catalog.find_collation(name.substr(1)));
        } else {
            drop_index(transaction, *catalog.find_table_of_index(name), name);
        }
    }
    drop_named(ObjectKind::kSequence, owned, statement.cascade, transaction, scope);
}

void drop_named(ObjectKind kind, std::span<const std::string> names, bool cascade,
                WriteTransaction& transaction, StatementScope& scope) {
    statement::Drop drop{.kind = kind, .cascade = cascade};
    for (const std::string& name : names) drop.names.push_back({name});
    if (!names.empty()) drop_objects(drop, syntax::Schema::kUnsaid, transaction, scope);
}

}  // namespace sortie::engine
