// INSERT, UPDATE and DELETE.

#include <algorithm>

#include "planner/binder/nearest_name.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/set_calls.hpp"
#include "planner/binder/statement_binder.hpp"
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

}  // namespace

std::vector<std::size_t> find_table_columns(const Table& table, std::span<const syntax::Name> names) {
    std::vector<std::string_view> known;
    std::vector<std::size_t> positions;
    for (const TableColumn& column : table.columns) {
        if (names.empty()) positions.push_back(known.size());
        known.push_back(column.name);
    }
    for (const syntax::Name& name : names) {
        const std::size_t position = position_of(known, name.text);
        if (position == known.size()) {
            throw Error(sqlstate::kUndefinedColumn,
                        fmt::format("column \"{}\" of relation \"{}\" does not exist", name.text, table.name),
                        name.position, suggest_name("column", name.text, known));
        }
        if (contains(positions, position))
            fail_at(name.position, sqlstate::kDuplicateColumn, "column \"{}\" specified more than once",
                    name.text);
        positions.push_back(position);
    }
    return positions;
}

std::shared_ptr<const Table> StatementBinder::find_written_table(const syntax::Name& name) const {
    if (environment_.catalog.find_view(name.text))
        fail_at(name.position, sqlstate::kFeatureNotSupported, "writing to the view \"{}\" is not supported",
                name.text);
    return find_table(name, environment_);
}

const Expression& StatementBinder::default_of(const Table& table, std::size_t column) {
    if (const auto known = defaults_.find(column); known != defaults_.end()) return known->second;
    const TableColumn& definition = table.columns[column];
    Operand value{{TypeId::kUnknown, Constant{}}};
    if (!definition.default_sql.empty()) {
        Relation row = queries_.named().bind_stored("SELECT " + definition.default_sql, 0);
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

StatementBinder::Node StatementBinder::bind_node(const syntax::Insert& insert) {
    const std::shared_ptr<const Table> table = find_written_table(insert.table);
    std::vector<std::size_t> columns = find_table_columns(*table, insert.columns);
    std::vector<std::optional<Expression>> given(table->columns.size());
    Plan plan = one_empty_row();
    const auto* values = insert.source && !insert.source->has_clauses()
                             ? std::get_if<syntax::Values>(&insert.source->body)
                             : nullptr;
    if (values != nullptr) {
        fit_columns_to_values(columns, values->width, insert);
        plan = bind_inserted_values(*values, *table, columns);
        for (std::size_t i = 0; i < columns.size(); ++i)
            given[columns[i]] = reference_to(plan.output[i], query_);
    } else if (insert.source) {
        Relation rows = queries_.bind_query(*insert.source);
        fit_columns_to_values(columns, rows.values.size(), insert);
        plan = std::move(rows.plan);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const TableColumn& column = table->columns[columns[i]];
            given[columns[i]] = typing_.for_column(std::move(rows.values[i]), column.name, column.type);
        }
    }
    std::vector<Expression> row;
    row.reserve(given.size());
    for (std::optional<Expression>& value : given)
        row.push_back(value ? std::move(*value) : Expression(default_of(*table, row.size())));
    project_values(plan, std::move(row), query_);
    return statement::Insert{table, finish(std::move(plan))};
}

StatementBinder::Node StatementBinder::bind_node(const syntax::Modify& modify) {
    const std::shared_ptr<const Table> table = find_written_table(std::get<syntax::Name>(modify.table.node));
    FromTable target = scan_table(table, modify.table.alias, query_, true);
    std::vector<Expression> row;
    row.reserve(target.plan.output.size());
    for (const ColumnId id : target.plan.output) row.push_back(reference_to(id, query_));
    auto [plan, scope] = queries_.from().bind_from(modify.from, std::move(target));
    block_.scope = std::move(scope);
    queries_.from().bind_filter(plan, modify.where);

    if (modify.assignments.empty()) {
        project_values(plan, {row.back()}, query_);
        if (!modify.from.empty()) put_above(plan, Aggregate{plan.output});
        return statement::Delete{table, finish(std::move(plan))};
    }
    block_.start_clause("UPDATE");
    std::vector<std::size_t> assigned;
    for (const auto& [name, value] : modify.assignments) {
        const std::size_t column = find_table_columns(*table, {&name, 1}).front();
        if (contains(assigned, column))
            fail_at(name.position, sqlstate::kSyntaxError, "multiple assignments to same column \"{}\"",
                    name.text);
        assigned.push_back(column);
        row[column] = bind_assigned(value, *table, column);
    }
    project_values(plan, std::move(row), query_);
    if (!modify.from.empty()) {
        // A join may give a row several times, and only one counts.
        const ColumnId row_id = plan.output.back();
        put_above(plan, Sort{{{row_id, {}}}});
        put_above(plan, Unique{{row_id}});
    }
    return statement::Update{table, finish(std::move(plan)), std::move(assigned)};
}

}  // namespace sortie::engine
