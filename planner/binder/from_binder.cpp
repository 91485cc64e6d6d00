#include "planner/binder/from_binder.hpp"

#include <algorithm>

#include "planner/binder/as_of.hpp"
#include "planner/binder/collating.hpp"
#include "planner/binder/file_scans.hpp"
#include "planner/binder/function_names.hpp"
#include "planner/binder/information_schema.hpp"
#include "planner/binder/json_calls.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/set_calls.hpp"
#include "planner/binder/table_scans.hpp"
#include "planner/parser/parser.hpp"
#include "planner/plan/lateral.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/table_functions.hpp"
#include "types/identifier.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMaxFromItems = 200;  // each deepens the plan

FromTable as_table(Relation relation, Query& query) {
    FromTable table{std::move(relation.plan)};
    for (const ColumnId id : table.plan.output)
        query.columns[id].collation = as_implicit(query.columns[id].collation);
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
        if (!rows) {
            rows = bind_from_item(item);
            continue;
        }
        block_->beside.push_back(&rows->scope);
        FromTable next = bind_from_item(item);
        block_->beside.pop_back();
        rows->scope.append(std::move(next.scope), item.position);
        join_laterally(rows->plan, std::move(next.plan), {}, query_);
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
        table = bind_named_table(*name, item);
    } else if (const auto* function = std::get_if<syntax::TableFunction>(&item.node)) {
        table = bind_table_function(*function, item.alias);
    } else if (const auto* join = std::get_if<syntax::Join>(&item.node)) {
        table = bind_join(*join, item.position);
        if (typing_.mentions != nullptr && !item.alias.name.empty()) typing_.mentions->counts_columns = true;
        table.scope.rename(item.alias);
        return table;
    } else {
        const Override visible(block_->scope, item.lateral ? items_beside() : Scope());
        block_->start_clause("the FROM clause of their own query");
        table =
            as_table(subqueries_.bind_query(*std::get<std::unique_ptr<syntax::Query>>(item.node)), query_);
        table.scope.rename(item.alias);
    }
    environment_.meter.charge(sizeof(Plan));
    limits_.charge_for_columns(table.scope.columns.size());
    return table;
}

FromTable FromBinder::bind_view(const View& view, std::size_t position) {
    Relation rows = named_.bind_stored(view.sql, position, view.is_temporary,
                                       view.has_bare_asof_join ? BareAsof::kJoin : BareAsof::kAlias);
    if (rows.names.size() < view.columns.size())
        fail_at(position, sqlstate::kInvalidTableDefinition, "the query of view \"{}\" has lost columns",
                view.name);
    rows.names.clear();
    for (const TableColumn& column : view.columns) rows.names.push_back(column.name);
    return as_table(std::move(rows), query_);
}

FromTable FromBinder::bind_named_table(syntax::Name name, const syntax::FromItem& item) {
    const syntax::Alias alias = alias_or(item.alias, name.text);
    const NamedQueries::CommonTable* common =
        name.schema == syntax::Schema::kUnsaid ? named_.find_common_table(name.text) : nullptr;
    if (name.schema == syntax::Schema::kUnsaid && !typing_.sees_temporary)
        name.schema = syntax::Schema::kPublic;
    const bool is_temporary = environment_.finds_temporary(name);
    const Catalog& catalog = environment_.catalog_of(is_temporary);
    const auto source = std::ranges::find(environment_.sources, name.text, &HostSource::name);
    const bool is_in_catalog =
        common == nullptr && name.schema != syntax::Schema::kInformation && catalog.has_name(name.text);
    if (is_in_catalog && !named_.is_in_stored_query()) add_once(dependencies_, name.text);

    FromTable table;
    if (common != nullptr) {
        table = as_table(named_.read_common_table(*common, name.position), query_);
        table.scope.rename(common->definition->alias);
    } else if (name.schema == syntax::Schema::kInformation) {
        table = scan_source(list_information(name, environment_), query_);
    } else if (const auto view = catalog.find_view(name.text)) {
        table = bind_view(*view, name.position);
    } else if (catalog.kind_of(name.text) == NameKind::kSequence) {
        table = scan_sequence(syntax::full_name(name.text, is_temporary), typing_, query_);
    } else if (!is_in_catalog && source != environment_.sources.end()) {
        table = scan_source(source->source, query_);
    } else {
        table = scan_table(find_table(name, environment_), alias, environment_, query_);
    }
    table.scope.rename(alias);
    if (is_in_catalog && typing_.mentions != nullptr) {
        Mentions::Relation& mention = typing_.mentions->relations.emplace_back(
            Mentions::Relation{item.start, item.end, name.text, alias.name, is_temporary});
        for (const ScopeColumn& column : table.scope.columns) {
            mention.column_names.push_back(column.name);
            mention.columns.push_back(column.id);
        }
    }
    return table;
}

FromTable FromBinder::bind_files(FileChoice choice) {
    choice.options.zone = query_.zone;
    const auto files =
        std::make_shared<const FileSet>(std::move(choice), environment_.files, environment_.notice,
                                        environment_.memory, environment_.meter.interrupt());
    reads_file_ = true;
    has_sampled_types_ |= files->is_sampled();
    FromTable table = scan_source(files, query_);
    std::map<std::string, int> namesakes;
    for (const ScopeColumn& column : table.scope.columns) ++namesakes[to_lower(column.name)];
    for (ScopeColumn& column : table.scope.columns)
        column.ignores_case = namesakes[to_lower(column.name)] == 1;
    return table;
}

FromTable FromBinder::bind_table_function(const syntax::TableFunction& function, const syntax::Alias& alias) {
    const auto name_of = [](const syntax::Expr& call) { return call.as<syntax::FunctionCall>()->name; };
    const std::string name = name_of(function.calls[0]);
    if (function.calls.size() == 1 && reads_files(name) &&
        (name == "read_csv" || !typing_.is_host_function(name))) {
        FromTable table = bind_files(choose_files(function, environment_));
        table.scope.rename(
            {alias.name.empty() ? table_name_for(function.calls[0]) : alias.name, alias.columns});
        return table;
    }
    const Override earlier_items(block_->scope, items_beside());
    block_->start_clause("functions in FROM");
    if (function.has_column_types ||
        (name.starts_with("json") && name.find("_populate_record") != std::string::npos &&
         !typing_.is_host_function(name)))
        return bind_json_records(function, alias);
    std::vector<PendingSetCall> calls;
    const auto add_calls = [&](const syntax::Expr& call, std::span<const syntax::Expr> args) {
        std::ranges::move(bind_set_calls(call, args, operands_, typing_, query_), std::back_inserter(calls));
    };
    for (const syntax::Expr& call : function.calls) {
        if (!returns_set(name_of(call)) ||
            (typing_.is_host_function(name_of(call)) && !hides_host_function(name_of(call)))) {
            if (function.calls.size() > 1)
                fail_unsupported(call.position, "a function that returns one value in ROWS FROM");
            continue;
        }
        // unnest(a, b) is ROWS FROM (unnest(a), unnest(b)).
        const bool is_for_each = name_of(call) == "unnest" && call.args.size() > 1;
        for (const syntax::Expr& arg : is_for_each ? std::span(call.args) : std::span<const syntax::Expr>())
            add_calls(call, {&arg, 1});
        if (!is_for_each) add_calls(call, call.args);
    }

    FromTable table{one_empty_row()};
    const std::size_t width = std::max<std::size_t>(calls.size(), 1) + function.ordinality;
    if (calls.empty()) {
        std::vector<Expression> values = list_of(typing_.settle(operands_.bind(function.calls[0])));
        if (function.ordinality) values.push_back(integer_constant(TypeId::kBigint, 1));
        project_values(table.plan, std::move(values), query_);
        query_.columns[table.plan.output[0]].name = name;
        if (function.ordinality) query_.columns[table.plan.output[1]].name = "ordinality";
    } else {
        expand_rows(table.plan, std::move(calls), function.ordinality, query_,
                    environment_.meter.interrupt());
    }
    for (const ColumnId id : std::span(table.plan.output).last(width))
        table.scope.columns.push_back({"", query_.columns[id].name, id});
    // The one column of a function takes the table's name, unless it has one of its own.
    ScopeColumn& first = table.scope.columns[0];
    if (!alias.name.empty() && width == 1U + function.ordinality && first.name == name)
        first.name = alias.name;
    first.is_whole_row = width == 1 && first.name == "value" && alias.columns.empty();
    table.scope.rename(alias_or(alias, name));
    for (const ScopeColumn& column : table.scope.columns) query_.columns[column.id].name = column.name;
    return table;
}

FromTable FromBinder::bind_json_records(const syntax::TableFunction& function, const syntax::Alias& alias) {
    const syntax::Expr& call = function.calls[0];
    const std::string& name = call.as<syntax::FunctionCall>()->name;
    const bool has_model = call.args.size() == 2 && call.args[0].as<syntax::Literal>() &&
                           !function.has_column_types && typing_.mentions == nullptr;
    if (function.calls.size() > 1 || function.ordinality ||
        (!has_model &&
         (call.args.size() != 1 ||
          !is_among(name, "json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset"))))
        fail_unsupported(call.position, "this use of " + name);
    syntax::Alias fields = has_model ? syntax::Alias() : alias;
    std::vector<Type> types = function.column_types;
    if (has_model) {
        const auto model =
            find_table(parse_object_name(call.args[0].as<syntax::Literal>()->text), environment_);
        for (const std::size_t column : model->visible_columns()) {
            fields.columns.push_back({model->columns[column].name, call.position});
            types.push_back(model->columns[column].type);
        }
    }
    const std::string type = to_upper(name.substr(0, name.find('_')));
    Operand json{typing_.argument_of(name, operands_.bind(call.args.back()),
                                     type == "JSON" ? TypeId::kJson : TypeId::kJsonb)};
    FromTable table{one_empty_row()};
    if (name.ends_with("set")) {
        const ColumnId element = query_.add_column("", json.type());
        expand_rows(
            table.plan,
            {{element, "unnest", {typing_.call_function(type + "_ARRAY_ELEMENTS", {json}, call.position)}}},
            false, query_, environment_.meter.interrupt());
        json.value = reference_to(element, query_);
    }
    const Expression object =
        typing_.call_function(type + "_TO_RECORD", list_of(std::move(json)), call.position);
    project_values(table.plan, record_fields(object, fields, types, typing_), query_);
    for (const ColumnId id : table.plan.output)
        table.scope.columns.push_back({"", fields.columns[table.scope.columns.size()].text, id});
    table.scope.rename(alias_or(alias, name));
    return table;
}

Scope FromBinder::items_beside() const {
    Scope all;
    for (const Scope* item : block_->beside) {
        all.columns.insert(all.columns.end(), item->columns.begin(), item->columns.end());
        all.tables.insert(all.tables.end(), item->tables.begin(), item->tables.end());
    }
    return all;
}

void FromBinder::connect(Plan& left, Plan right, const syntax::Join& join,
                         std::optional<Expression> condition, std::size_t position) {
    if (join.as_of) {
        if (must_run_once(right)) named_.materialize(right, position);
        return join_as_of(left, std::move(right), {join.kind, std::move(condition)}, position, query_);
    }
    if ((join.kind == JoinKind::kRight || join.kind == JoinKind::kFull) &&
        overlaps(outer_columns(right), set_of(left.output)))
        fail_at(position, sqlstate::kInvalidColumnReference,
                "the combining JOIN type must be INNER or LEFT for a LATERAL reference");
    join_laterally(left, std::move(right), {join.kind, std::move(condition)}, query_);
}

FromTable FromBinder::bind_join(const syntax::Join& join, std::size_t position) {
    const auto level = limits_.descend(position, 2);
    FromTable left = bind_from_item(join.sides[0]);
    block_->beside.push_back(&left.scope);
    FromTable right = bind_from_item(join.sides[1]);
    block_->beside.pop_back();
    for (ScopeColumn& column : left.scope.columns)
        column.may_be_padded |= join.kind == JoinKind::kRight || join.kind == JoinKind::kFull;
    for (ScopeColumn& column : right.scope.columns)
        column.may_be_padded |= join.kind == JoinKind::kLeft || join.kind == JoinKind::kFull;
    if (join.natural || !join.using_columns.empty()) {
        join_using(left, std::move(right), join, position);
        return left;
    }
    left.scope.append(std::move(right.scope), position);
    std::optional<Expression> condition;
    if (join.on) {
        const Override both_sides(block_->scope, left.scope);
        block_->start_clause("JOIN conditions");
        condition = typing_.argument_of("JOIN/ON", operands_.bind(*join.on));
    }
    connect(left.plan, std::move(right.plan), join, std::move(condition), position);
    return left;
}

void FromBinder::join_using(FromTable& left, FromTable right, const syntax::Join& join,
                            std::size_t position) {
    const std::vector<syntax::Name> names =
        join.natural ? common_column_names(left.scope, right.scope, position) : join.using_columns;
    if (join.natural && typing_.mentions != nullptr) {
        std::string list;
        for (const syntax::Name& name : names)
            list += (list.empty() ? "" : ", ") + quote_identifier(name.text);
        typing_.mentions->natural_joins.push_back(
            {join.natural_position, {join.end, list.empty() ? " ON true" : " USING (" + list + ")"}});
    }
    Conjuncts equalities;
    std::vector<Expression> merged_values;
    for (const syntax::Name& name : names) {
        const Operands sides{{reference_to(merge_away(left.scope, name, "left"), query_), name.position},
                             {reference_to(merge_away(right.scope, name, "right"), query_), name.position}};
        for (const Operand& side :
             typing_.mentions != nullptr ? std::span(sides) : std::span<const Operand>())
            typing_.mentions->used.insert(side.value.as<ColumnRef>()->id);
        std::vector<Expression> values = typing_.unify(sides, "JOIN/USING");
        const bool is_moment = join.as_of && &name == &names.back();
        equalities.push_back(typing_.compare(is_moment ? Meaning::kGreaterOrEqual : Meaning::kEqual, sides[0],
                                             sides[1], name.position));
        // In an inner join either side will do, and one that needs no cast keeps its digits.
        const bool is_right =
            join.kind == JoinKind::kRight || (join.kind == JoinKind::kInner && !is_moment &&
                                              !values[0].as<ColumnRef>() && values[1].as<ColumnRef>());
        merged_values.push_back(join.kind == JoinKind::kFull ? Expression{values[0].type, Coalesce{}, values}
                                                             : values[is_right]);
    }
    connect(left.plan, std::move(right.plan), join, join_conjuncts(std::move(equalities)), position);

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
