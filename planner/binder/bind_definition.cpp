// CREATE, and the way to ALTER.

#include <algorithm>

#include "planner/binder/alteration.hpp"
#include "planner/binder/collating.hpp"
#include "planner/binder/collation_names.hpp"
#include "planner/binder/dependent_views.hpp"
#include "planner/binder/sequence_design.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/binder/stored_text.hpp"
#include "planner/binder/table_design.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

std::vector<TableColumn> columns_of_result(const Relation& rows, std::span<const syntax::Name> given,
                                           const Query& query) {
    if (rows.names.empty()) fail(sqlstate::kFeatureNotSupported, "a table without columns is not supported");
    if (given.size() > rows.names.size())
        fail_at(given[rows.names.size()].position, sqlstate::kSyntaxError,
                "too many column names were specified");
    std::vector<TableColumn> columns;
    for (std::size_t i = 0; i < rows.names.size(); ++i) {
        const syntax::Name name =
            i < given.size() ? given[i] : syntax::Name{rows.names[i], rows.values[i].position};
        const ColumnInfo& column = query.columns[rows.plan.output[i]];
        append_column(columns, {name.text, column.type}, name.position);
        const Collation* collation =
            column.type.id == TypeId::kText ? settled(column.collation, query) : nullptr;
        if (collation != nullptr) columns.back().collation = std::make_shared<Collation>(*collation);
    }
    return columns;
}

void tell_stores_apart(View& view, std::string_view written, const Mentions& mentions,
                       const Catalog& temporary) {
    view.sql = print_resolved(written, mentions, schema_edits(mentions));
    for (const std::string& name : std::exchange(view.dependencies, {})) {
        if (!contains(mentions.relations, name, &Mentions::Relation::name))
            view.dependencies.push_back(dependency_on(name, temporary.has_name(name)));
    }
    for (const Mentions::Relation& mention : mentions.relations)
        add_once(view.dependencies, dependency_on(mention.name, mention.is_temporary));
}

}  // namespace

StatementBinder::Node StatementBinder::as_node(statement::SchemaChange change) {
    bound_.writes_database = !change.is_temporary;
    return change;
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateTable& create) {
    statement::SchemaChange change{"CREATE TABLE", create.name.schema == syntax::Schema::kTemporary,
                                   create.if_not_exists ? create.name.text : ""};
    Table& table = change.table.emplace(
        Table{.name = create.name.text, .is_temporary = change.is_temporary, .on_commit = create.on_commit});
    if (create.query) {
        Relation rows = queries_.bind_query(*create.query);
        table.columns = columns_of_result(rows, create.column_names, query_);
        if (create.with_data) change.query = finish(std::move(rows.plan));
    }
    TableDesign design(change, environment_);
    std::vector<const syntax::Constraint*> constraints;
    for (const syntax::ColumnDefinition& column : create.columns) {
        design.add_column(column);
        for (const syntax::Constraint& constraint : column.constraints) constraints.push_back(&constraint);
    }
    for (const syntax::Constraint& constraint : create.constraints) constraints.push_back(&constraint);
    std::ranges::sort(constraints, {},
                      [](const syntax::Constraint* constraint) { return constraint->name.position; });
    for (const syntax::Constraint* constraint : constraints) design.add_constraint(*constraint);
    return as_node(std::move(change));
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateIndex& create) {
    return as_node(bind_create_index(create, environment_));
}

StatementBinder::Node StatementBinder::bind_node(const syntax::Alter& alter) {
    return as_node(bind_alter(alter, environment_));
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateSequence& create) {
    const std::string& name = create.name.text;
    statement::SchemaChange change{"CREATE SEQUENCE", create.name.schema == syntax::Schema::kTemporary,
                                   create.if_not_exists ? name : ""};
    change.sequences.push_back(new_sequence(name, create.options));
    if (create.options.owner) change_owner(change, name, *create.options.owner, environment_);
    return as_node(std::move(change));
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateView& create) {
    ViewText text(create.query, environment_);
    View view{create.name.text, print_resolved(create.query.sql, text.mentions),
              columns_of_result(text.rows, create.column_names, text.query),
              text.dependencies(create.query.sql), create.has_bare_asof_join};
    view.is_temporary = create.name.schema == syntax::Schema::kTemporary ||
                        contains(text.mentions.relations, true, &Mentions::Relation::is_temporary);
    if (view.is_temporary && create.name.schema == syntax::Schema::kPublic)
        fail_at(create.name.position, sqlstate::kInvalidTableDefinition,
                "cannot create temporary relation in non-temporary schema");
    if (view.is_temporary && create.name.schema == syntax::Schema::kUnsaid && environment_.notice)
        environment_.notice(fmt::format("view \"{}\" will be a temporary view", view.name));
    if (view.is_temporary) tell_stores_apart(view, create.query.sql, text.mentions, environment_.temporary);
    bound_.writes_database = !view.is_temporary;
    bound_.reads_file = text.reads_file();

    statement::CreateView bound{std::move(view), create.or_replace};
    const std::shared_ptr<const View> old =
        create.or_replace ? environment_.catalog_of(bound.view.is_temporary).find_view(create.name.text)
                          : nullptr;
    if (old && old->columns.size() < bound.view.columns.size()) {
        RelationChange longer{old->name, old->name, old->is_temporary};
        for (const TableColumn& column : bound.view.columns)
            longer.columns.push_back({column.name, longer.columns.size() < old->columns.size()
                                                       ? std::optional(longer.columns.size())
                                                       : std::nullopt});
        bound.followers = DependentViews(old->name, old->is_temporary, environment_).following(longer, {});
    }
    return bound;
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateCollation& create) {
    return statement::CreateCollation{define_collation(create, environment_), create.if_not_exists};
}

}  // namespace sortie::engine
