#include "session/commands/creation.hpp"

#include "storage/catalog/catalog.hpp"
#include "storage/catalog/catalog_store.hpp"

namespace sortie::engine {
namespace {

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

void fail_name_taken(std::string_view name) {
    fail(sqlstate::kDuplicateTable, "relation \"{}\" already exists", name);
}

void create_view(const statement::CreateView& statement, const Stores& stores) {
    View view = statement.view;
    WriteTransaction& transaction = stores.writer(view.is_temporary);
    const Catalog catalog(transaction.current());
    const bool is_new = !catalog.has_name(view.name);
    if (!is_new) {
        if (!statement.or_replace) fail_name_taken(view.name);
        const std::shared_ptr<const View> old = catalog.find_view(view.name);
        if (!old) fail(sqlstate::kWrongObjectType, "\"{}\" is not a view", view.name);
        require_same_leading_columns(*old, view);
        view.description = old->description;
        view.comment = old->comment;
        for (std::size_t i = 0; i < old->columns.size(); ++i)
            view.columns[i].comment = old->columns[i].comment;
    }
    save_view(transaction, std::move(view), is_new);
    for (const View& follower : statement.followers)
        save_view(stores.writer(follower.is_temporary), follower, false);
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
