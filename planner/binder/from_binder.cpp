#include "planner/binder/from_binder.hpp"

#include <algorithm>

#include "planner/binder/csv_scan.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/table_scans.hpp"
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

FromTable FromBinder::bind_from(const std::vector<syntax::FromItem>& items, std::optional<FromTable> rows) {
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

void FromBinder::bind_filter(Plan& plan, const std::optional<syntax::Expr>& where) {
    block_->start_clause("WHERE");
    if (where) put_above(plan, Filter{typing_.argument_of("WHERE", operands_.bind(*where))});
}

FromTable FromBinder::bind_from_item(const syntax::FromItem& item) {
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
        table = as_table(subqueries_.bind_query(*std::get<std::unique_ptr<syntax::Query>>(item.node)));
        table.scope.rename(item.alias);
    }
    environment_.meter.charge(sizeof(Plan));
    limits_.charge_for_columns(table.scope.columns.size());
    block_->lateral.insert(block_->lateral.end(), table.scope.columns.begin(), table.scope.columns.end());
    return table;
}

FromTable FromBinder::bind_named_table(const syntax::Name& name, const syntax::Alias& alias) {
    const NamedQueries::CommonTable* common = named_.find_common_table(name.text);
    const auto source = std::ranges::find(environment_.sources, name.text, &HostSource::name);
    const bool is_in_catalog = common == nullptr && environment_.catalog.has_name(name.text);
    if (is_in_catalog && !named_.is_in_stored_query()) add_once(dependencies_, name.text);

    FromTable table;
    if (common != nullptr) {
        table = as_table(named_.read_common_table(*common));
        table.scope.rename(common->definition->alias);
    } else if (const auto view = environment_.catalog.find_view(name.text)) {
        Relation rows = named_.bind_stored(view->sql, name.position);
        if (rows.names.size() < view->columns.size())
            fail_at(name.position, sqlstate::kInvalidTableDefinition,
                    "the query of view \"{}\" has lost columns", name.text);
        rows.names.clear();
        for (const TableColumn& column : view->columns) rows.names.push_back(column.name);
        table = as_table(std::move(rows));
    } else if (!is_in_catalog && source != environment_.sources.end()) {
        table = scan_source(source->source, query_);
    } else {
        return scan_table(find_table(name, environment_), alias, query_);
    }
    table.scope.rename(alias);
    return table;
}

FromTable FromBinder::bind_table_function(const syntax::TableFunction& function, const syntax::Alias& alias) {
    const std::string& name = function.call.as<syntax::FunctionCall>()->name;
    if (name == "read_csv") {
        reads_file_ = true;
        return scan_csv(function, alias, environment_, query_);
    }
    const Override earlier_items(block_->scope, Scope{block_->lateral});
    block_->start_clause("functions in FROM");
    FromTable table;
    if (!table_function_signatures(name).empty()) {
        table = call_table_function(function.call, function.ordinality, operands_, typing_, *block_, query_);
    } else {
        Expression value = typing_.settle(operands_.bind(function.call));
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

FromTable FromBinder::bind_join(const syntax::Join& join, std::size_t position) {
    const auto level = limits_.descend(position, 2);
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
        how.condition = typing_.argument_of("JOIN/ON", operands_.bind(*join.on));
    }
    join_with(left.plan, std::move(right.plan), std::move(how));
    return left;
}

void FromBinder::join_using(FromTable& left, FromTable right, const syntax::Join& join,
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
