// RETURNING and ON CONFLICT, which the statement evaluates itself as it writes each row.

#include "planner/binder/column_label.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/binder/stored_text.hpp"
#include "planner/binder/table_scans.hpp"
#include "planner/plan/conditions.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/implication.hpp"
#include "planner/plan/same_expression.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// Only `name.column` finds these.
void add_row_version(Scope& scope, const Table& table, const syntax::Name& given, const std::string& usual,
                     std::span<const ColumnId> row) {
    if (given.text.empty() && scope.has_table(usual)) return;
    Scope version = scope_of(table, given.text.empty() ? usual : given.text, row);
    for (ScopeColumn& column : version.columns) column.needs_table = true;
    scope.append(std::move(version), given.position);
}

/// The unique indexes that have just the target's keys, and all the rows that it names.
std::vector<std::size_t> infer_arbiters(const syntax::IndexDefinition& target, const Table& table,
                                        const BindEnvironment& environment) {
    TableExpressions expressions(table, environment);
    std::vector<Expression> wanted;
    wanted.reserve(target.keys.size());
    for (const syntax::IndexDefinition::Key& key : target.keys) {
        wanted.push_back(key.expression
                             ? expressions.bind_new(*key.expression, "index expressions").value
                             : expressions.value_of(find_table_columns(table, {&key.name, 1}).front()));
    }
    Conjuncts known;
    if (target.where)
        split_conjuncts(expressions.bind_new(*target.where, "index predicates", TypeId::kBoolean).value,
                        known);

    std::vector<std::size_t> arbiters;
    for (std::size_t i = 0; i < table.indexes.size(); ++i) {
        const Index& index = table.indexes[i];
        if (!index.unique || (index.condition && !is_implied(expressions.value_of(*index.condition), known)))
            continue;
        std::vector<Expression> keys;
        keys.reserve(index.keys.size());
        for (const IndexKey& key : index.keys) keys.push_back(expressions.value_of(key.column));
        if (std::ranges::is_permutation(keys, wanted, same_expression)) arbiters.push_back(i);
    }
    if (arbiters.empty())
        fail(sqlstate::kInvalidColumnReference,
             "there is no unique or exclusion constraint matching the ON CONFLICT specification");
    return arbiters;
}

std::vector<std::size_t> find_arbiters(const syntax::IndexDefinition& target, const Table& table,
                                       const BindEnvironment& environment) {
    if (!target.keys.empty()) return infer_arbiters(target, table, environment);
    std::vector<std::size_t> arbiters;
    for (std::size_t i = 0; i < table.indexes.size(); ++i) {
        const Index& index = table.indexes[i];
        if (target.name.text.empty()
                ? index.unique
                : index.name == target.name.text && index.origin != IndexOrigin::kCreateIndex)
            arbiters.push_back(i);
    }
    if (contains(table.checks, target.name.text, &Check::name))
        fail(sqlstate::kWrongObjectType, "constraint in ON CONFLICT clause has no associated index");
    if (arbiters.empty() && !target.name.text.empty())
        fail(sqlstate::kUndefinedObject, "constraint \"{}\" for table \"{}\" does not exist",
             target.name.text, table.name);
    return arbiters;
}

}  // namespace

StatementBinder::RowVersions StatementBinder::row_versions(const Table& table, const syntax::Alias& alias,
                                                           std::vector<ColumnId> old_row) {
    return {alias_or(alias, table.name).name,
            old_row.empty() ? add_columns_of(table, query_) : std::move(old_row),
            add_columns_of(table, query_)};
}

void StatementBinder::bind_returning(const syntax::Returning& returning, const RowVersions& rows,
                                     statement::Write& write) {
    block_.start_clause("RETURNING");
    add_row_version(block_.scope, *write.table, returning.old_name, "old", rows.old_row);
    add_row_version(block_.scope, *write.table, returning.new_name, "new", rows.new_row);
    for (const syntax::Target& target : returning.targets) {
        const auto* star = target.expr.as<syntax::ColumnName>();
        if (star == nullptr || !star->column.empty()) {
            query_.afterwards.push_back(typing_.settle(queries_.expressions().bind(target.expr)));
            write.returned.push_back(column_label(target));
            continue;
        }
        if (!star->table.empty() && !block_.scope.has_table(star->table))
            fail_at(target.expr.position, sqlstate::kUndefinedTable,
                    "missing FROM-clause entry for table \"{}\"", star->table);
        for (ScopeColumn& column : block_.scope.expand_star(star->table)) {
            query_.afterwards.push_back(reference_to(column.id, query_));
            write.returned.push_back(std::move(column.name));
        }
        if (write.returned.size() > kMaxColumns) break;
    }
    if (write.returned.size() > kMaxColumns)
        fail(sqlstate::kTooManyColumns, "RETURNING can have at most {} entries", kMaxColumns);
}

statement::OnConflict StatementBinder::bind_on_conflict(const syntax::OnConflict& conflict,
                                                        const RowVersions& rows, const Table& table) {
    statement::OnConflict bound{find_arbiters(conflict.target, table, environment_)};
    if (conflict.assignments.empty()) return bound;
    block_.scope = scope_of(table, rows.alias, rows.old_row);
    block_.scope.append(scope_of(table, "excluded", rows.new_row), conflict.position);
    std::map<std::size_t, Expression> values = bind_assignments(conflict.assignments, table);
    block_.start_clause("WHERE");
    query_.afterwards.push_back(
        conflict.where ? typing_.argument_of("WHERE", queries_.expressions().bind(*conflict.where))
                       : integer_constant(TypeId::kBoolean, 1));
    for (auto& [column, value] : values) {
        bound.assigned.push_back(column);
        query_.afterwards.push_back(std::move(value));
    }
    return bound;
}

void StatementBinder::list_inputs(const RowVersions& rows, statement::Write& write,
                                  std::vector<Expression>* carried) const {
    using enum statement::Write::Input::Source;
    for (const ColumnId id : columns_read(query_.afterwards)) {
        if (contains(rows.new_row, id)) {
            write.inputs.push_back({id, kNewRow, position_of(rows.new_row, id)});
        } else if (carried == nullptr) {
            write.inputs.push_back({id, kOldRow, position_of(rows.old_row, id)});
        } else {
            write.inputs.push_back({id, kQuery, carried->size()});
            carried->push_back(reference_to(id, query_));
        }
    }
}

}  // namespace sortie::engine
