// CREATE TABLE, CREATE INDEX and CREATE VIEW.

#include <algorithm>

#include "planner/binder/nearest_name.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/plan/traversal.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

using ColumnDefinitions = std::vector<statement::ColumnDefinition>;

void define_column(ColumnDefinitions& columns, statement::ColumnDefinition column, std::size_t position) {
    if (columns.size() == kMaxColumns)
        fail_at(position, sqlstate::kTooManyColumns, "tables can have at most {} columns", kMaxColumns);
    if (std::ranges::find(columns, column.name, &statement::ColumnDefinition::name) != columns.end())
        fail_at(position, sqlstate::kDuplicateColumn, "column \"{}\" specified more than once", column.name);
    columns.push_back(std::move(column));
}

ColumnDefinitions columns_of_result(const Relation& rows, const syntax::Alias& alias, const Query& query) {
    if (rows.names.empty()) fail(sqlstate::kFeatureNotSupported, "a table without columns is not supported");
    if (alias.columns.size() > rows.names.size())
        fail_at(alias.columns[rows.names.size()].position, sqlstate::kSyntaxError,
                "too many column names were specified");
    ColumnDefinitions columns;
    for (std::size_t i = 0; i < rows.names.size(); ++i) {
        const syntax::Name name = i < alias.columns.size()
                                      ? alias.columns[i]
                                      : syntax::Name{rows.names[i], rows.values[i].position};
        define_column(columns, {name.text, query.columns[rows.plan.output[i]].type}, name.position);
    }
    return columns;
}

template <class Columns>
statement::IndexDefinition bind_index(const syntax::IndexDefinition& index, const Columns& columns) {
    if (index.columns.size() > kMaxIndexKeys)
        fail_at(index.name.position, sqlstate::kTooManyColumns, "cannot use more than {} columns in an index",
                kMaxIndexKeys);
    std::vector<std::string_view> names;
    names.reserve(columns.size());
    for (const auto& column : columns) names.push_back(column.name);
    statement::IndexDefinition bound{index.name.text, {}, index.unique, index.primary};
    for (const auto& [name, direction] : index.columns) {
        const auto position = static_cast<std::size_t>(std::ranges::find(names, name.text) - names.begin());
        if (position == names.size()) {
            throw Error(sqlstate::kUndefinedColumn, fmt::format("column \"{}\" does not exist", name.text),
                        name.position, suggest_name("column", name.text, names));
        }
        bound.columns.push_back({position, direction});
    }
    return bound;
}

}  // namespace

void StatementBinder::check_default(const syntax::ColumnDefinition& column) {
    queries_.block().start_clause("DEFAULT expressions");
    const Expression value =
        queries_.typing().for_column(queries_.bind(*column.default_value), column.name.text, column.type);
    if (has_subquery(value) || !bound_.parameter_types.empty())
        fail_at(column.default_value->position, sqlstate::kFeatureNotSupported,
                "cannot use a subquery or parameter in DEFAULT expression");
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateTable& create) {
    statement::CreateTable table{create.name.name, create.if_not_exists};
    if (create.query) {
        Relation rows = queries_.bind_query(*create.query);
        table.columns = columns_of_result(rows, create.name, queries_.query());
        if (create.with_data) table.query = queries_.finish(std::move(rows.plan));
    }
    for (const syntax::ColumnDefinition& column : create.columns) {
        define_column(table.columns, {column.name.text, column.type, column.not_null, column.default_sql},
                      column.name.position);
        if (column.default_value) check_default(column);
    }
    for (const syntax::IndexDefinition& constraint : create.constraints) {
        if (constraint.primary &&
            std::ranges::any_of(table.constraints, &statement::IndexDefinition::primary)) {
            fail_at(constraint.name.position, sqlstate::kInvalidTableDefinition,
                    "multiple primary keys for table \"{}\" are not allowed", table.name);
        }
        for (const statement::IndexColumn& key :
             table.constraints.emplace_back(bind_index(constraint, table.columns)).columns)
            table.columns[key.position].not_null |= constraint.primary;
    }
    return table;
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateIndex& create) {
    const std::shared_ptr<const Table> table = queries_.find_table(create.table);
    return statement::CreateIndex{table, bind_index(create.index, table->columns), create.if_not_exists};
}

StatementBinder::Node StatementBinder::bind_node(const syntax::CreateView& create) {
    if (!bound_.parameter_types.empty()) fail(sqlstate::kUndefinedParameter, "a view cannot have parameters");
    const Relation rows = queries_.bind_query(*create.query);
    return statement::CreateView{create.name.name, create.or_replace, create.sql,
                                 columns_of_result(rows, create.name, queries_.query()),
                                 queries_.dependencies()};
}

}  // namespace sortie::engine
