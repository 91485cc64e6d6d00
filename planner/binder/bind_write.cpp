// INSERT, UPDATE and DELETE.

#include <algorithm>

#include "planner/binder/nearest_name.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/set_calls.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/binder/stored_text.hpp"
#include "planner/binder/table_scans.hpp"
#include "planner/plan/rewriting.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// Without a list of columns, an INSERT may stop short of the table's last ones.
void fit_columns_to_values(std::vector<std::size_t>& columns, std::size_t values,
                           const syntax::Insert& insert) {
    if (values > columns.size())
        fail_at(insert.source->position, sqlstate::kSyntaxError,
                "INSERT has more expressions than target columns");
    if (values < insert.columns.size())
        fail_at(insert.columns[values].position, sqlstate::kSyntaxError,
                "INSERT has more target columns than expressions");
    columns.resize(values);
}

/// Whether the INSERT gives its column i anything but DEFAULT.
bool gives_value(const syntax::Values* values, std::size_t i) {
    syntax::Expr space;
    for (std::size_t row = 0; values != nullptr && row < values->row_count(); ++row) {
        if (!values->cell(row, i, space).as<syntax::Default>()) return true;
    }
    return values == nullptr;
}

}  // namespace

std::vector<std::size_t> find_table_columns(const Table& table, std::span<const syntax::Name> names) {
    if (names.empty()) return table.visible_columns();
    std::vector<std::size_t> positions;
    for (const syntax::Name& name : names) {
        const std::optional<std::size_t> found = table.find_column(name.text);
        if (!found) {
            std::vector<std::string_view> known;
            for (const std::size_t column : table.visible_columns())
                known.push_back(table.columns[column].name);
            throw Error(sqlstate::kUndefinedColumn,
                        fmt::format("column \"{}\" of relation \"{}\" does not exist", name.text, table.name),
                        name.position, suggest_name("column", name.text, known));
        }
        const std::size_t position = *found;
        if (contains(positions, position))
            fail_at(name.position, sqlstate::kDuplicateColumn, "column \"{}\" specified more than once",
                    name.text);
        positions.push_back(position);
    }
    return positions;
}

statement::Write StatementBinder::start_write(const syntax::Name& name) {
    if (name.schema == syntax::Schema::kInformation ||
        environment_.catalog_of(environment_.finds_temporary(name)).find_view(name.text))
        fail_at(name.position, sqlstate::kFeatureNotSupported, "writing to the view \"{}\" is not supported",
                name.text);
    statement::Write write{find_table(name, environment_)};
    bound_.writes_database = !write.table->is_temporary;
    return write;
}

const Expression& StatementBinder::default_of(const Table& table, std::size_t column) {
    if (const auto known = defaults_.find(column); known != defaults_.end()) return known->second;
    const TableColumn& definition = table.columns[column];
    Operand value{{TypeId::kUnknown, Constant{}}};
    if (definition.is_visible() && !definition.default_sql.empty()) {
        Relation row =
            queries_.named().bind_stored("SELECT " + definition.default_sql, 0, table.is_temporary);
        const auto* project = row.plan.as<Project>();
        if (project == nullptr || row.values.size() != 1)
            fail(sqlstate::kDataCorrupted, "a stored DEFAULT is damaged");
        value.value =
            row.values[0].type().id == TypeId::kUnknown ? row.values[0].value : project->expressions[0];
    }
    return defaults_[column] = typing_.for_column(std::move(value), definition.name, definition.type);
}

Expression StatementBinder::bind_assigned(const syntax::Expr& expr, const Table& table, std::size_t column) {
    if (expr.as<syntax::Default>()) {
        environment_.meter.charge(count_parts(default_of(table, column)) * sizeof(Expression));
        return default_of(table, column);
    }
    return typing_.for_column(queries_.expressions().bind(expr), table.columns[column].name,
                              table.columns[column].type);
}

Plan StatementBinder::bind_inserted_values(const syntax::Values& values, const Table& table,
                                           std::span<const std::size_t> columns) {
    block_.start_clause("VALUES");
    if (values.row_count() == 1) block_.refuses_sets = "";
    auto rows = std::make_shared<std::vector<std::vector<Expression>>>();
    rows->reserve(values.row_count());
    for (syntax::Expr space; rows->size() < values.row_count();) {
        std::vector<Expression> row;
        row.reserve(columns.size());
        for (const std::size_t column : columns)
            row.push_back(bind_assigned(values.cell(rows->size(), row.size(), space), table, column));
        rows->push_back(std::move(row));
    }
    if (!block_.set_calls.empty()) {
        Plan sets = one_empty_row();
        add_set_calls(sets, block_, nullptr, query_, environment_.meter.interrupt());
        project_values(sets, std::move(rows->front()), query_);
        return sets;
    }
    Plan plan{Values{std::move(rows)}};
    for (const std::size_t column : columns)
        plan.output.push_back(query_.add_column(table.columns[column].name, table.columns[column].type));
    return plan;
}

Plan StatementBinder::bind_inserted_rows(const syntax::Insert& insert, const Table& table) {
    std::vector<std::size_t> columns = find_table_columns(table, insert.columns);
    std::vector<std::optional<Expression>> given(table.columns.size());
    Plan plan = one_empty_row();
    const auto* values = insert.source && !insert.source->has_clauses()
                             ? std::get_if<syntax::Values>(&insert.source->body)
                             : nullptr;
    if (values != nullptr) {
        fit_columns_to_values(columns, values->width, insert);
        plan = bind_inserted_values(*values, table, columns);
        for (std::size_t i = 0; i < columns.size(); ++i)
            given[columns[i]] = reference_to(plan.output[i], query_);
    } else if (insert.source) {
        Relation rows = queries_.bind_query(*insert.source);
        fit_columns_to_values(columns, rows.values.size(), insert);
        bound_.inserted_names = std::move(rows.names);
        plan = std::move(rows.plan);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const TableColumn& column = table.columns[columns[i]];
            given[columns[i]] = typing_.for_column(std::move(rows.values[i]), column.name, column.type);
        }
    }
    for (std::size_t i = 0; insert.source && i < columns.size(); ++i) {
        const TableColumn& column = table.columns[columns[i]];
        if (column.identity == Identity::kNone || !gives_value(values, i)) continue;
        if (insert.overriding == syntax::Insert::Overriding::kUserValue) given[columns[i]].reset();
        if (insert.overriding == syntax::Insert::Overriding::kNothing &&
            column.identity == Identity::kAlways) {
            throw Error(sqlstate::kGeneratedAlways,
                        fmt::format("cannot insert a non-DEFAULT value into column \"{}\"", column.name), {},
                        "Use OVERRIDING SYSTEM VALUE to override.");
        }
    }
    project_with_defaults(plan, std::move(given), table);
    return plan;
}

void StatementBinder::project_with_defaults(Plan& plan, std::vector<std::optional<Expression>> given,
                                            const Table& table) {
    std::vector<Expression> row;
    row.reserve(given.size());
    for (std::optional<Expression>& value : given)
        row.push_back(value ? std::move(*value) : Expression(default_of(table, row.size())));
    project_values(plan, std::move(row), query_);
}

StatementBinder::Node StatementBinder::bind_node(const syntax::Insert& insert) {
    statement::Insert bound{start_write(insert.table)};
    const Table& table = *bound.table;
    bound.rules = bind_row_rules(table, environment_);
    Plan plan = bind_inserted_rows(insert, table);
    if (insert.on_conflict || !insert.returning.targets.empty()) {
        const RowVersions rows = row_versions(table, insert.alias);
        block_.scope = scope_of(table, rows.alias, rows.new_row);
        bind_returning(insert.returning, rows, bound);
        if (insert.on_conflict) bound.on_conflict = bind_on_conflict(*insert.on_conflict, rows, table);
        list_inputs(rows, bound, nullptr);
    }
    bound.query = finish(std::move(plan));
    return bound;
}

std::map<std::size_t, Expression> StatementBinder::bind_assignments(const syntax::Assignments& assignments,
                                                                    const Table& table) {
    block_.start_clause("UPDATE");
    std::map<std::size_t, Expression> values;
    for (const auto& [name, value] : assignments) {
        const std::size_t column = find_table_columns(table, {&name, 1}).front();
        if (table.columns[column].identity == Identity::kAlways && !value.as<syntax::Default>())
            fail(sqlstate::kGeneratedAlways, "column \"{}\" can only be updated to DEFAULT", name.text);
        if (!values.emplace(column, bind_assigned(value, table, column)).second)
            fail_at(name.position, sqlstate::kSyntaxError, "multiple assignments to same column \"{}\"",
                    name.text);
    }
    // These are computed again from the rest.
    for (std::size_t i = 0; i < table.columns.size() && !assignments.empty(); ++i) {
        if (table.columns[i].role == ColumnRole::kComputed) values.emplace(i, default_of(table, i));
    }
    return values;
}

StatementBinder::Node StatementBinder::bind_node(const syntax::Modify& modify) {
    statement::Write write = start_write(std::get<syntax::Name>(modify.table.node));
    const Table& table = *write.table;
    const bool is_update = !modify.assignments.empty();
    FromTable target = scan_table(write.table, modify.table.alias, environment_, query_, true);
    std::vector<ColumnId> old_row = target.plan.output;
    const ColumnId row_id = old_row.back();
    old_row.pop_back();
    auto [plan, scope] = queries_.from().bind_from(modify.from, std::move(target));
    block_.scope = std::move(scope);
    queries_.from().bind_filter(plan, modify.where);

    std::vector<Expression> row;
    for (const ColumnId id : std::span(old_row).first(is_update ? old_row.size() : 0))
        row.push_back(reference_to(id, query_));
    std::vector<std::size_t> assigned;
    for (auto& [column, value] : bind_assignments(modify.assignments, table))
        row[assigned.emplace_back(column)] = std::move(value);
    if (!modify.returning.targets.empty()) {
        const RowVersions rows = row_versions(table, modify.table.alias, old_row);
        for (ScopeColumn& column : block_.scope.columns) {
            if (is_update && contains(old_row, column.id))
                column.id = rows.new_row[position_of(old_row, column.id)];
        }
        bind_returning(modify.returning, rows, write);
        list_inputs(rows, write, &row);
    }
    row.push_back(reference_to(row_id, query_));
    project_values(plan, std::move(row), query_);
    // A join may give a row several times, and only one counts.
    if (!modify.from.empty() && plan.output.size() == 1) {
        put_above(plan, Aggregate{plan.output});
    } else if (!modify.from.empty()) {
        put_above(plan, Sort{{{row_id, {}}}});
        put_above(plan, Unique{{row_id}});
    }
    write.query = finish(std::move(plan));
    if (!is_update) return statement::Delete{std::move(write)};
    write.rules = bind_row_rules(table, environment_);
    return statement::Update{std::move(write), std::move(assigned)};
}

}  // namespace sortie::engine
