#include "planner/binder/alteration.hpp"

#include "planner/binder/sequence_design.hpp"
#include "planner/binder/table_alteration.hpp"
#include "planner/binder/table_scans.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

using syntax::alteration::Comment;
using syntax::alteration::Rename;

[[noreturn]] void fail_alteration(const syntax::Alter& alter) {
    fail(sqlstate::kWrongObjectType, "this {} cannot be performed on \"{}\"", alter.tag, alter.object.text);
}

/// The new name, if that is all that the action changes.
const std::string* new_name_in(const syntax::Alter::Action& action) {
    const auto* rename = std::get_if<Rename>(&action);
    return rename != nullptr && rename->part == Rename::Part::kWhole ? &rename->to.text : nullptr;
}

TableColumn& column_of_view(View& view, const syntax::Name& name) {
    const auto column = std::ranges::find(view.columns, name.text, &TableColumn::name);
    if (column == view.columns.end())
        fail_at(name.position, sqlstate::kUndefinedColumn, "column \"{}\" does not exist", name.text);
    return *column;
}

void alter_view(statement::SchemaChange& change, const syntax::Alter& alter, View view,
                const BindEnvironment& environment) {
    const auto* rename = std::get_if<Rename>(&alter.actions[0]);
    if (const auto* comment = std::get_if<Comment>(&alter.actions[0])) {
        (comment->column ? column_of_view(view, *comment->column).comment : view.comment) = comment->text;
        return change.views.push_back(std::move(view));
    }
    if (rename == nullptr || rename->part == Rename::Part::kConstraint) fail_alteration(alter);
    RelationChange moved{view.name, view.name, view.is_temporary};
    if (rename->part == Rename::Part::kWhole) {
        change.new_name = moved.name = view.name = rename->to.text;
    } else if (contains(view.columns, rename->to.text, &TableColumn::name)) {
        fail(sqlstate::kDuplicateColumn, "column \"{}\" of relation \"{}\" already exists", rename->to.text,
             view.name);
    } else {
        column_of_view(view, rename->from).name = rename->to.text;
    }
    for (const TableColumn& column : view.columns)
        moved.columns.push_back({column.name, moved.columns.size()});
    change.views = DependentViews(moved.old_name, view.is_temporary, environment).following(moved, {});
    change.views.push_back(std::move(view));
}

void alter_sequence(statement::SchemaChange& change, const syntax::Alter& alter,
                    const BindEnvironment& environment) {
    const Catalog& catalog = environment.catalog_of(change.is_temporary);
    Sequence sequence = find_sequence(alter.object.text, catalog);
    if (const std::string* name = new_name_in(alter.actions[0])) {
        rename_sequence(change, sequence.name, *name, catalog);
        change.sequences.push_back({sequence, sequence.name});
        change.new_name = change.sequences[0].sequence.name = *name;
        return;
    }
    const auto* options = std::get_if<syntax::SequenceOptions>(&alter.actions[0]);
    if (options == nullptr) fail_alteration(alter);
    change.sequences.push_back(changed_sequence(sequence, catalog.position_of(sequence), *options));
    if (options->owner) change_owner(change, sequence.name, *options->owner, environment);
}

void alter_index(statement::SchemaChange& change, const syntax::Alter& alter,
                 const BindEnvironment& environment) {
    TableAlteration table(change,
                          environment.catalog_of(change.is_temporary).find_table_of_index(alter.object.text),
                          environment);
    if (const std::string* name = new_name_in(alter.actions[0])) {
        std::ranges::find(change.table->indexes, alter.object.text, &Index::name)->name = *name;
    } else if (const auto* reindex = std::get_if<syntax::alteration::Reindex>(&alter.actions[0])) {
        table.apply(*reindex);
    } else {
        fail_alteration(alter);
    }
    table.finish();
}

}  // namespace

statement::SchemaChange bind_alter(const syntax::Alter& alter, const BindEnvironment& environment) {
    using enum statement::ObjectKind;
    if (alter.kind == kCollation) return {alter.tag};
    if (alter.object.schema == syntax::Schema::kInformation)
        fail_unsupported(alter.object.position, "changing the system catalog");
    statement::SchemaChange change{alter.tag, environment.finds_temporary(alter.object)};
    const Catalog& catalog = environment.catalog_of(change.is_temporary);
    const std::optional<NameKind> kind = catalog.kind_of(alter.object.text);
    if (!kind && !alter.if_exists) find_table(alter.object, environment);
    if (!kind)
        change.notices.push_back(fmt::format("relation \"{}\" does not exist, skipping", alter.object.text));
    // ALTER TABLE may also name something else, as in PostgreSQL.
    if (kind && alter.kind != kTable &&
        kind != (alter.kind == kView    ? NameKind::kView
                 : alter.kind == kIndex ? NameKind::kIndex
                                        : NameKind::kSequence))
        fail_alteration(alter);
    if (!kind || alter.actions.empty()) return change;

    if (kind == NameKind::kView)
        alter_view(change, alter, *catalog.find_view(alter.object.text), environment);
    if (kind == NameKind::kSequence) alter_sequence(change, alter, environment);
    if (kind == NameKind::kIndex) alter_index(change, alter, environment);
    if (kind != NameKind::kTable) return change;

    TableAlteration table(change, catalog.find_table(alter.object.text), environment);
    for (const syntax::Alter::Action& action : alter.actions)
        std::visit([&](const auto& own) { table.apply(own); }, action);
    table.finish();
    return change;
}

statement::SchemaChange bind_create_index(const syntax::CreateIndex& create,
                                          const BindEnvironment& environment) {
    statement::SchemaChange change{.tag = "CREATE INDEX",
                                   .unless_exists = create.if_not_exists ? create.index.name.text : ""};
    TableAlteration table(change, find_table(create.table, environment), environment);
    table.apply(create.index);
    table.finish();
    return change;
}

}  // namespace sortie::engine
