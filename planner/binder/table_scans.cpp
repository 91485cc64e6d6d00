#include "planner/binder/table_scans.hpp"

#include "planner/binder/collating.hpp"
#include "planner/binder/nearest_name.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/stored_text.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/failure.hpp"
#include "types/identifier.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

std::shared_ptr<const Table> find_table(const syntax::Name& name, const BindEnvironment& environment) {
    if (name.schema == syntax::Schema::kInformation)
        fail_unsupported(name.position, "this use of the system catalog");
    const Catalog& catalog = environment.catalog_of(environment.finds_temporary(name));
    if (auto table = catalog.find_table(name.text)) return table;
    if (catalog.has_name(name.text))
        fail_at(name.position, sqlstate::kWrongObjectType, "\"{}\" is not a table", name.text);
    if (name.text.starts_with("pg_")) fail_unsupported(name.position, "the system catalog");
    std::vector<std::string_view> names;
    for (const NameKind kind : {NameKind::kTable, NameKind::kView})
        catalog.for_each_name(kind, [&](std::string_view known) { names.push_back(known); });
    for (const HostSource& source : environment.sources) names.push_back(source.name);
    throw Error(sqlstate::kUndefinedTable, fmt::format("relation \"{}\" does not exist", name.text),
                name.position, suggest_name("table", name.text, names));
}

syntax::Alias alias_or(const syntax::Alias& alias, const std::string& name) {
    return {alias.name.empty() ? name : alias.name, alias.columns};
}

std::vector<ColumnId> add_columns_of(const Table& table, Query& query) {
    std::vector<ColumnId> ids;
    ids.reserve(table.columns.size() + 1);
    for (const TableColumn& column : table.columns) {
        ids.push_back(query.add_column(
            column.role == ColumnRole::kComputed ? column.default_sql : column.name, column.type));
        if (column.collation) query.columns.back().collation = use_collation(*column.collation, query);
    }
    return ids;
}

Scope scope_of(const Table& table, const std::string& alias, std::span<const ColumnId> columns) {
    Scope scope{.tables = {alias}};
    for (const std::size_t i : table.visible_columns())
        scope.columns.push_back({alias, table.columns[i].name, columns[i]});
    return scope;
}

FromTable scan_table(std::shared_ptr<const Table> table, const syntax::Alias& alias,
                     const BindEnvironment& environment, Query& query, bool with_row_id) {
    FromTable result;
    std::vector<ColumnId>& output = result.plan.output = add_columns_of(*table, query);
    result.scope = scope_of(*table, "", output);
    for (const Index& index : table->indexes) {
        if (index.origin != IndexOrigin::kPrimaryKey) continue;
        Scope::PrimaryKey& primary = result.scope.primary_keys.emplace_back(Scope::PrimaryKey{{}, output});
        for (const IndexKey& key : index.keys) primary.key.push_back(output[key.column]);
    }
    const syntax::Alias name = alias_or(alias, table->name);
    result.scope.rename(name);
    std::shared_ptr<const RowRules> rules = rules_for_reading(*table, environment);
    result.plan.node =
        Scan{std::move(table), name.name, first_positions(output.size()), with_row_id, std::move(rules)};
    if (with_row_id) output.push_back(query.add_column("ctid", TypeId::kBigint));
    return result;
}

FromTable scan_source(std::shared_ptr<const RowSource> source, Query& query) {
    FromTable result;
    for (RowSource::Column& column : source->columns()) {
        result.plan.output.push_back(query.add_column(column.name, column.type));
        result.scope.columns.push_back({"", std::move(column.name), result.plan.output.back()});
    }
    result.plan.node = SourceScan{std::move(source), {}, first_positions(result.plan.output.size())};
    return result;
}

FromTable scan_sequence(const syntax::Name& name, Typing& typing, Query& query) {
    const std::string spelling =
        (name.schema == syntax::Schema::kTemporary ? "pg_temp." : "public.") + quote_identifier(name.text);
    const Operand text{{TypeId::kText, Constant{spelling}}};
    FromTable result{one_empty_row()};
    project_values(
        result.plan,
        {typing.call_function("LAST_VALUE", {text}, 0), typing.call_function("IS_CALLED", {text}, 0)}, query);
    result.scope.columns = {{"", "last_value", result.plan.output[0]},
                            {"", "is_called", result.plan.output[1]}};
    return result;
}

}  // namespace sortie::engine
