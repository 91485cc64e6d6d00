#include "session/commands/creation.hpp"

#include "session/commands/index_build.hpp"
#include "session/commands/modification.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/catalog/catalog_store.hpp"

namespace sortie::engine {
namespace {

[[noreturn]] void fail_name_taken(std::string_view name) {
    fail(sqlstate::kDuplicateTable, "relation \"{}\" already exists", name);
}

/// Whether the statement has nothing to do because of IF NOT EXISTS.
bool already_exists(std::string_view name, bool if_not_exists, const Catalog& catalog,
                    StatementScope& scope) {
    if (!catalog.has_name(name)) return false;
    if (!if_not_exists) fail_name_taken(name);
    scope.handlers->notify("NOTICE", fmt::format("relation \"{}\" already exists, skipping", name));
    return true;
}

/// Gives an unnamed index PostgreSQL's name for it: t_pkey, t_a_b_key, t_a_idx, t_a_idx1, ...
std::string choose_index_name(const Index& index, const Table& table, const Catalog& catalog) {
    const auto is_taken = [&](const std::string& name) {
        return name == table.name || catalog.has_name(name) ||
               std::ranges::count(table.indexes, name, &Index::name) > 0;
    };
    if (!index.name.empty()) {
        if (is_taken(index.name)) fail_name_taken(index.name);
        return index.name;
    }
    std::string stem = table.name;
    if (index.origin == IndexOrigin::kPrimaryKey) {
        stem += "_pkey";
    } else {
        for (const IndexKey& key : index.keys) stem += "_" + table.columns[key.column].name;
        stem += index.origin == IndexOrigin::kUniqueConstraint ? "_key" : "_idx";
    }
    std::string name = stem;
    for (int number = 1; is_taken(name); ++number) name = stem + std::to_string(number);
    return name;
}

void add_index(Table& table, Index index, const Catalog& catalog) {
    index.name = choose_index_name(index, table, catalog);
    table.indexes.push_back(std::move(index));
}

void require_same_leading_columns(const View& old, const View& view) {
    if (view.columns.size() < old.columns.size()) {
        fail(sqlstate::kInvalidTableDefinition, "cannot drop columns from view");
    }
    for (std::size_t i = 0; i < old.columns.size(); ++i) {
        const TableColumn& was = old.columns[i];
        const TableColumn& now = view.columns[i];
        if (was.name != now.name) {
            fail(sqlstate::kInvalidTableDefinition, "cannot change name of view column \"{}\" to \"{}\"",
                 was.name, now.name);
        }
        if (was.type != now.type) {
            fail(sqlstate::kInvalidTableDefinition,
                 "cannot change data type of view column \"{}\" from {} to {}", was.name, type_name(was.type),
                 type_name(now.type));
        }
    }
}

}  // namespace

std::optional<std::uint64_t> create_table(const statement::CreateTable& statement, const PhysicalQuery* query,
                                          WriteTransaction& transaction, StatementScope& scope) {
    const Catalog catalog(transaction.current());
    if (already_exists(statement.name, statement.if_not_exists, catalog, scope)) return {};

    Table table{statement.name, statement.columns};
    for (const Index& constraint : statement.constraints) add_index(table, constraint, catalog);
    give_storage(transaction, table);
    const std::shared_ptr<const Table> saved = save_table(transaction, std::move(table));
    if (query == nullptr) return {};
    return Modification(*query, transaction, scope).insert_into(*saved);
}

void create_index(const statement::CreateIndex& statement, WriteTransaction& transaction,
                  StatementScope& scope) {
    const Catalog catalog(transaction.current());
    if (already_exists(statement.index.name, statement.if_not_exists, catalog, scope)) return;

    Table table = *statement.table;
    add_index(table, statement.index, catalog);
    table.indexes.back().segment = transaction.create_segment(SegmentKind::kIndex);
    build_index(statement.table, table.indexes.back(), transaction, scope);
    save_table(transaction, std::move(table));
}

void create_view(const statement::CreateView& statement, WriteTransaction& transaction) {
    const View& view = statement.view;
    const Catalog catalog(transaction.current());
    if (catalog.has_name(view.name)) {
        if (!statement.or_replace) fail_name_taken(view.name);
        const std::shared_ptr<const View> old = catalog.find_view(view.name);
        if (!old) fail(sqlstate::kWrongObjectType, "\"{}\" is not a view", view.name);
        require_same_leading_columns(*old, view);
    }
    save_view(transaction, view);
}

void create_collation(const statement::CreateCollation& statement, WriteTransaction& transaction,
                      StatementScope& scope) {
    const std::string& name = statement.collation.name;
    if (!Catalog(transaction.current()).find_collation(name) && !find_builtin_collation(name))
        return save_collation(transaction, statement.collation);
    if (!statement.if_not_exists) fail(sqlstate::kDuplicateObject, "collation \"{}\" already exists", name);
    scope.handlers->notify("NOTICE", fmt::format("collation \"{}\" already exists, skipping", name));
}

}  // namespace sortie::engine
