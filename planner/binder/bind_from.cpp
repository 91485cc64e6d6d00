// FROM: tables, views, subqueries, functions and joins.

#include <algorithm>

#include "planner/binder/nearest_name.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/query_binder.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/failure.hpp"
#include "types/functions/table_functions.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMaxFromItems = 200;  // each deepens the plan

FromTable as_table(Relation relation) {
    FromTable table{std::move(relation.plan)};
    for (std::size_t i = 0; i < relation.names.size(); ++i)
        table.scope.columns.push_back({"", std::move(relation.names[i]), table.plan.output[i]});
    return table;
}

/// The alias, or `name` where there is none.
syntax::Alias alias_or(const syntax::Alias& alias, const std::string& name) {
    return {alias.name.empty() ? name : alias.name, alias.columns};
}

std::vector<syntax::Name> common_column_names(const Scope& left, const Scope& right, std::size_t position) {
    std::vector<syntax::Name> names;
    for (const ScopeColumn& column : left.expand_star("")) {
        if (right.find({"", column.name}, position) != nullptr) names.push_back({column.name, position});
    }
    return names;
}

/// Hides the column from unqualified names, and returns it.
ColumnId merge_away(Scope& scope, const syntax::Name& name, std::string_view side) {
    const ScopeColumn* found = scope.find({"", name.text}, name.position);
    if (found == nullptr) {
        fail_at(name.position, sqlstate::kUndefinedColumn,
                "column \"{}\" specified in USING clause does not exist in {} table", name.text, side);
    }
    scope.columns[static_cast<std::size_t>(found - scope.columns.data())].needs_table = true;
    return found->id;
}

}  // namespace

FromTable QueryBinder::bind_from(const std::vector<syntax::FromItem>& items, std::optional<FromTable> rows) {
    if (items.size() > kMaxFromItems)
        fail_at(items[kMaxFromItems].position, sqlstate::kStatementTooComplex,
                "FROM can list at most {} items", kMaxFromItems);
    for (const syntax::FromItem& item : items) {
        FromTable next = bind_from_item(item);
        if (!rows) {
            rows = std::move(next);
            continue;
        }
        rows->scope.append(std::move(next.scope), item.position);
        join_with(rows->plan, std::move(next.plan), {});
    }
    return rows ? std::move(*rows) : FromTable{one_empty_row()};
}

FromTable QueryBinder::bind_from_item(const syntax::FromItem& item) {
    FromTable table;
    if (const auto* name = std::get_if<syntax::Name>(&item.node)) {
        table = bind_named_table(*name, alias_or(item.alias, name->text));
    } else if (const auto* function = std::get_if<syntax::TableFunction>(&item.node)) {
        table = bind_table_function(*function, item.alias);
    } else if (const auto* join = std::get_if<syntax::Join>(&item.node)) {
        table = bind_join(*join, item.position);
        table.scope.rename(item.alias);
        return table;
    } else {
        table = as_table(bind_query(*std::get<std::unique_ptr<syntax::Query>>(item.node)));
        table.scope.rename(item.alias);
    }
    environment_.meter.charge(sizeof(Plan));
    charge_for_columns(table.scope.columns.size());
    block_->lateral.insert(block_->lateral.end(), table.scope.columns.begin(), table.scope.columns.end());
    return table;
}

std::shared_ptr<const Table> QueryBinder::find_table(const syntax::Name& name) const {
    const Catalog& catalog = environment_.catalog;
    if (auto table = catalog.find_table(name.text)) return table;
    if (catalog.has_name(name.text))
        fail_at(name.position, sqlstate::kWrongObjectType, "\"{}\" is not a table", name.text);
    if (name.text.starts_with("pg_")) fail_unsupported(name.position, "the system catalog");
    std::vector<std::string_view> names;
    for (const NameKind kind : {NameKind::kTable, NameKind::kView})
        catalog.for_each_name(kind, [&](std::string_view known) { names.push_back(known); });
    for (const HostSource& source : environment_.sources) names.push_back(source.name);
    throw Error(sqlstate::kUndefinedTable, fmt::format("relation \"{}\" does not exist", name.text),
                name.position, suggest_name("table", name.text, names));
}

FromTable QueryBinder::bind_named_table(const syntax::Name& name, const syntax::Alias& alias) {
    const CommonTable* common = latest_common_table_;
    while (common != nullptr && common->definition->alias.name != name.text) common = common->previous;
    const auto source = std::ranges::find(environment_.sources, name.text, &HostSource::name);
    const bool is_in_catalog = common == nullptr && environment_.catalog.has_name(name.text);
    if (is_in_catalog && !is_in_stored_query_) add_once(dependencies_, name.text);

    FromTable table;
    if (common != nullptr) {
        table = as_table(read_common_table(*common));
        table.scope.rename(common->definition->alias);
    } else if (const auto view = environment_.catalog.find_view(name.text)) {
        Relation rows = bind_stored(view->sql, name.position);
        if (rows.names.size() < view->columns.size())
            fail_at(name.position, sqlstate::kInvalidTableDefinition,
                    "the query of view \"{}\" has lost columns", name.text);
        rows.names.clear();
        for (const TableColumn& column : view->columns) rows.names.push_back(column.name);
        table = as_table(std::move(rows));
    } else if (!is_in_catalog && source != environment_.sources.end()) {
        table = scan_source(source->source);
    } else {
        return scan_table(find_table(name), alias);
    }
    table.scope.rename(alias);
    return table;
}

FromTable QueryBinder::scan_table(std::shared_ptr<const Table> table, const syntax::Alias& alias,
                                  bool with_row_id) {
    FromTable result;
    std::vector<ColumnId>& output = result.plan.output;
    for (const TableColumn& column : table->columns) {
        output.push_back(query_.add_column(column.name, column.type));
        result.scope.columns.push_back({"", column.name, output.back()});
    }
    for (const Index& index : table->indexes) {
        if (index.origin != IndexOrigin::kPrimaryKey) continue;
        Scope::PrimaryKey& primary = result.scope.primary_keys.emplace_back(Scope::PrimaryKey{{}, output});
        for (const IndexKey& key : index.keys) primary.key.push_back(output[key.column]);
    }
    const syntax::Alias name = alias_or(alias, table->name);
    result.scope.rename(name);
    result.plan.node = Scan{std::move(table), name.name, first_positions(output.size()), with_row_id};
    if (with_row_id) output.push_back(query_.add_column("ctid", TypeId::kBigint));
    return result;
}

FromTable QueryBinder::scan_source(std::shared_ptr<const RowSource> source, std::vector<Expression> args) {
    FromTable result;
    for (RowSource::Column& column : source->columns()) {
        result.plan.output.push_back(query_.add_column(column.name, column.type));
        result.scope.columns.push_back({"", std::move(column.name), result.plan.output.back()});
    }
    result.plan.node =
        SourceScan{std::move(source), std::move(args), first_positions(result.plan.output.size())};
    return result;
}

FromTable QueryBinder::call_table_function(const syntax::Expr& call, bool ordinality) {
    const auto& function = *call.as<syntax::FunctionCall>();
    const std::span<const Signature> signatures = table_function_signatures(function.name);
    if (function.clauses || (function.name == "unnest" && call.args.size() > 1))
        fail_at(call.position, sqlstate::kFeatureNotSupported, "this form of {} is not supported",
                function.name);
    Typing::Choice choice = typing_.choose(function.name, signatures, bind_each(call.args), call.position);
    for (const Expression& arg : choice.args) {
        if (block_->is_read_by(arg))
            fail_at(call.position, sqlstate::kFeatureNotSupported, "a LATERAL call of {} is not supported",
                    function.name);
    }
    return scan_source(make_table_function(function.name, choice.result, ordinality), std::move(choice.args));
}

FromTable QueryBinder::bind_table_function(const syntax::TableFunction& function,
                                           const syntax::Alias& alias) {
    const std::string& name = function.call.as<syntax::FunctionCall>()->name;
    if (name == "read_csv") return bind_csv(function, alias);
    const Override earlier_items(block_->scope, Scope{block_->lateral});
    block_->start_clause("functions in FROM");
    FromTable table;
    if (!table_function_signatures(name).empty()) {
        table = call_table_function(function.call, function.ordinality);
    } else {
        Expression value = typing_.settle(bind(function.call));
        if (function.ordinality || !columns_read(value).empty())
            fail_at(function.call.position, sqlstate::kFeatureNotSupported,
                    "a LATERAL call of {} is not supported", name);
        table.plan = one_empty_row();
        project_values(table.plan, list_of(std::move(value)), query_);
        table.scope.columns.push_back({"", name, table.plan.output[0]});
    }
    // The one column of a function takes the table's name.
    if (!alias.name.empty()) table.scope.columns[0].name = alias.name;
    table.scope.rename(alias_or(alias, name));
    for (const ScopeColumn& column : table.scope.columns) query_.columns[column.id].name = column.name;
    return table;
}

FromTable QueryBinder::bind_join(const syntax::Join& join, std::size_t position) {
    const auto level = descend(position, 2);
    FromTable left = bind_from_item(join.sides[0]);
    FromTable right = bind_from_item(join.sides[1]);
    if (join.natural || !join.using_columns.empty()) {
        join_using(left, std::move(right), join, position);
        return left;
    }
    left.scope.append(std::move(right.scope), position);
    Join how{join.kind};
    if (join.on) {
        const Override both_sides(block_->scope, left.scope);
        block_->start_clause("JOIN conditions");
        how.condition = typing_.argument_of("JOIN/ON", bind(*join.on));
    }
    join_with(left.plan, std::move(right.plan), std::move(how));
    return left;
}

void QueryBinder::join_using(FromTable& left, FromTable right, const syntax::Join& join,
                             std::size_t position) {
    const std::vector<syntax::Name> names =
        join.natural ? common_column_names(left.scope, right.scope, position) : join.using_columns;
    Conjuncts equalities;
    std::vector<Expression> merged_values;
    for (const syntax::Name& name : names) {
        const Operands sides{{reference_to(merge_away(left.scope, name, "left"), query_), name.position},
                             {reference_to(merge_away(right.scope, name, "right"), query_), name.position}};
        std::vector<Expression> values = typing_.unify(sides, "JOIN/USING");
        equalities.push_back(typing_.compare(Meaning::kEqual, sides[0], sides[1], name.position));
        // In an inner join either side will do, and one that needs no cast keeps its digits.
        const bool is_right =
            join.kind == JoinKind::kRight ||
            (join.kind == JoinKind::kInner && !values[0].as<ColumnRef>() && values[1].as<ColumnRef>());
        merged_values.push_back(join.kind == JoinKind::kFull ? Expression{values[0].type, Coalesce{}, values}
                                                             : values[is_right]);
    }
    join_with(left.plan, std::move(right.plan), {join.kind, join_conjuncts(std::move(equalities))});

    Scope scope;
    Projection projection(left.plan, query_, environment_.meter.interrupt());
    for (std::size_t i = 0; i < names.size(); ++i)
        scope.columns.push_back({"", names[i].text, projection.column_for(std::move(merged_values[i]))});
    projection.apply();
    scope.append(std::move(left.scope), position);
    scope.append(std::move(right.scope), position);
    left.scope = std::move(scope);
}

}  // namespace sortie::engine
