// CREATE TABLE, CREATE INDEX, CREATE VIEW and CREATE COLLATION.

#include <algorithm>

#include "planner/binder/collating.hpp"
#include "planner/binder/collation_names.hpp"
#include "planner/binder/nearest_name.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/binder/table_scans.hpp"
#include "planner/plan/traversal.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

void define_column(std::vector<TableColumn>& columns, TableColumn column, std::size_t position) {
    if (columns.size() == kMaxColumns)
        fail_at(position, sqlstate::kTooManyColumns, "tables can have at most {} columns", kMaxColumns);
    if (contains(columns, column.name, &TableColumn::name))
        fail_at(position, sqlstate::kDuplicateColumn, "column \"{}\" specified more than once", column.name);
    columns.push_back(std::move(column));
}

std::vector<TableColumn> columns_of_result(const Relation& rows, const syntax::Alias& alias,
                                           const Query& query) {
    if (rows.names.empty()) fail(sqlstate::kFeatureNotSupported, "a table without columns is not supported");
    if (alias.columns.size() > rows.names.size())
        fail_at(alias.columns[rows.names.size()].position, sqlstate::kSyntaxError,
                "too many column names were specified");
    std::vector<TableColumn> columns;
    for (std::size_t i = 0; i < rows.names.size(); ++i) {
        const syntax::Name name = i < alias.columns.size()
                                      ? alias.columns[i]
                                      : syntax::Name{rows.names[i], rows.values[i].position};
        const ColumnInfo& column = query.columns[rows.plan.output[i]];
        define_column(columns, {name.text, column.type}, name.position);
        const Collation* collation =
            column.type.id == TypeId::kText ? settled(column.collation, query) : nullptr;
        if (collation != nullptr) columns.back().collation = std::make_shared<Collation>(*collation);
    }
    return columns;
}

Index bind_index(const syntax::IndexDefinition& index, IndexOrigin origin,
                 std::span<const TableColumn> columns) {
    if (index.columns.size() > kMaxIndexKeys)
        fail_at(index.name.position, sqlstate::kTooManyColumns, "cannot use more than {} columns in an index",
                kMaxIndexKeys);
    std::vector<std::string_view> names;
    names.reserve(columns.size());
    for (const auto& column : columns) names.push_back(column.name);
    Index bound{index.name.text, {}, index.unique, origin};
    for (const auto& [name, direction] : index.columns) {
        const std::size_t position = position_of(names, name.text);
        if (position == names.size()) {
            throw Error(sqlstate::kUndefinedColumn, fmt::format("column \"{}\" does not exist", name.text),
                        name.position, suggest_name("column", name.text, names));
        }
        // An index goes by the bytes, so that no version of ICU can put it out of order.
        if (const auto& collation = columns[position].collation;
            index.unique && collation && !collation->is_deterministic)
            fail_unsupported(name.position, "a unique index on a column with a nondeterministic collation");
        bound.keys.push_back({position, direction});
    }
    return bound;
}

}  // namespace

void StatementBinder::check_default(const syntax::ColumnDefinition& column) {
    block_.start_clause("DEFAULT expressions");
    const Expression value =
        typing_.for_column(queries_.expressions().bind(*column.default_value), column.name.text, column.type);
    if (has_subquery(value) || !bound_.parameter_types.empty())
        fail_at(column.default_value->position, sqlstate::kFeatureNotSupported,
                "cannot use a subquery or parameter in DEFAULT expression");
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateTable& create) {
    statement::CreateTable table{create.name.name, create.if_not_exists};
    if (create.query) {
        Relation rows = queries_.bind_query(*create.query);
        table.columns = columns_of_result(rows, create.name, query_);
        if (create.with_data) table.query = finish(std::move(rows.plan));
    }
    for (const syntax::ColumnDefinition& column : create.columns) {
        define_column(table.columns, {column.name.text, column.type, column.not_null, column.default_sql},
                      column.name.position);
        if (column.default_value) check_default(column);
        if (!column.collation) continue;
        const Collation collation = find_collation(*column.collation, environment_);
        require_collatable(column.type, collation, column.collation->position);
        if (!collation.locale.empty())
            table.columns.back().collation = std::make_shared<Collation>(collation);
    }
    for (const syntax::IndexDefinition& constraint : create.constraints) {
        if (constraint.primary && contains(table.constraints, IndexOrigin::kPrimaryKey, &Index::origin)) {
            fail_at(constraint.name.position, sqlstate::kInvalidTableDefinition,
                    "multiple primary keys for table \"{}\" are not allowed", table.name);
        }
        const IndexOrigin origin =
            constraint.primary ? IndexOrigin::kPrimaryKey : IndexOrigin::kUniqueConstraint;
        table.constraints.push_back(bind_index(constraint, origin, table.columns));
        for (const IndexKey& key : table.constraints.back().keys)
            table.columns[key.column].not_null |= constraint.primary;
    }
    return table;
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateIndex& create) {
    const std::shared_ptr<const Table> table = find_table(create.table, environment_);
    return statement::CreateIndex{table, bind_index(create.index, IndexOrigin::kCreateIndex, table->columns),
                                  create.if_not_exists};
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateView& create) {
    if (!bound_.parameter_types.empty()) fail(sqlstate::kUndefinedParameter, "a view cannot have parameters");
    const Relation rows = queries_.bind_query(*create.query);
    View view{create.name.name, create.sql, columns_of_result(rows, create.name, query_),
              queries_.from().dependencies(), create.has_bare_asof_join};
    for (const Collation& collation : query_.collations)
        add_once(view.dependencies, catalog_name_of_collation(collation.name));
    return statement::CreateView{std::move(view), create.or_replace};
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateCollation& create) {
    return statement::CreateCollation{define_collation(create, environment_), create.if_not_exists};
}

}  // namespace sortie::engine
