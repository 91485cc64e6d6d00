#include "planner/binder/table_alteration.hpp"

#include "planner/binder/projection.hpp"
#include "planner/binder/sequence_design.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/traversal.hpp"
#include "storage/catalog/schema_edits.hpp"
#include "storage/columns/group_format.hpp"
#include "storage/heap/page_layouts.hpp"
#include "types/failure.hpp"
#include "types/identifier.hpp"

namespace sortie::engine {

namespace alteration = syntax::alteration;

TableAlteration::TableAlteration(statement::SchemaChange& change, std::shared_ptr<const Table> table,
                                 const BindEnvironment& environment)
    : change_(change),
      old_(*(change.old_table = std::move(table))),
      table_(change.table.emplace(old_)),
      environment_(environment),
      design_(change, environment),
      old_rows_(old_, environment) {
    change.is_temporary = old_.is_temporary;
}

std::size_t TableAlteration::find(const syntax::Name& column) const {
    return find_table_columns(table_, {&column, 1}).front();
}

DependentViews& TableAlteration::views() {
    return views_ ? *views_ : views_.emplace(old_.name, old_.is_temporary, environment_);
}

std::vector<syntax::Name> TableAlteration::views_reading(std::size_t column) {
    return column < old_.columns.size() ? views().readers_of(position_of(old_.visible_columns(), column))
                                        : std::vector<syntax::Name>();
}

void TableAlteration::apply(const alteration::AddColumn& add) {
    const syntax::Name& name = add.column.name;
    if (table_.find_column(name.text)) {
        const std::string message =
            fmt::format("column \"{}\" of relation \"{}\" already exists", name.text, table_.name);
        if (!add.if_not_exists) throw Error(sqlstate::kDuplicateColumn, message);
        return change_.notices.push_back(message + ", skipping");
    }
    design_.add_column(add.column);
    const TableColumn& column = table_.columns.back();
    new_values_[table_.columns.size() - 1] =
        column.default_sql.empty() ? Expression{column.type, Constant{}}
                                   : old_rows_.bind_stored(column.default_sql, column.type).value;
    for (const syntax::Constraint& constraint : add.column.constraints) design_.add_constraint(constraint);
}

void TableAlteration::apply(const alteration::DropColumn& drop) {
    if (drop.if_exists && !table_.find_column(drop.column.text))
        return change_.notices.push_back(fmt::format(
            "column \"{}\" of relation \"{}\" does not exist, skipping", drop.column.text, table_.name));
    const std::size_t column = find(drop.column);
    for (const syntax::Name& view : views_reading(column)) {
        if (!drop.cascade) {
            throw Error(sqlstate::kDependentObjectsStillExist,
                        fmt::format("cannot drop column {} of table {} because other objects depend on it",
                                    quote_identifier(drop.column.text), quote_identifier(table_.name)),
                        {},
                        fmt::format("View {} reads it. Use DROP ... CASCADE to drop that too.",
                                    quote_identifier(view.text)));
        }
        change_.notices.push_back("drop cascades to view " + quote_identifier(view.text));
        change_.dropped_views.push_back(view);
    }
    const Table before = table_;
    TableExpressions expressions(before, environment_);
    const auto reads_it = [&](const std::string& sql) {
        return expressions.bind_stored(sql).columns.contains(static_cast<ColumnId>(column));
    };
    const auto needs_it = [&](std::size_t key) {
        return key == column || (before.columns[key].role == ColumnRole::kComputed &&
                                 reads_it(before.columns[key].default_sql));
    };
    std::erase_if(table_.checks, [&](const Check& check) { return reads_it(check.sql); });
    for (const Index& index : before.indexes) {
        if (std::ranges::any_of(index.keys, needs_it, &IndexKey::column) ||
            (index.condition && needs_it(*index.condition)))
            remove_index(table_, position_of(table_.indexes, true, [&](const Index& own) {
                             return own.segment == index.segment && own.name == index.name;
                         }));
    }
    if (!table_.columns[column].sequence.empty())
        change_.dropped_sequences.push_back(table_.columns[column].sequence);
    retire_column(table_.columns[column]);
}

/// They have taken their type from the column, which is about to get another.
void TableAlteration::pin_literals(std::size_t position) {
    const Table before = table_;
    TableExpressions expressions(before, environment_);
    const Type type = before.columns[position].type;
    for (Check& check : table_.checks) check.sql = expressions.with_casts(check.sql, type.id);
    for (TableColumn& own : table_.columns) {
        if (own.role == ColumnRole::kComputed)
            own.default_sql = expressions.with_casts(own.default_sql, type.id);
    }
    std::string& value = table_.columns[position].default_sql;
    if (!value.empty()) value = expressions.with_casts(value, type.id, type);
}

void TableAlteration::apply(const alteration::ChangeType& change) {
    const std::size_t position = find(change.column);
    if (const std::vector<syntax::Name> readers = views_reading(position); !readers.empty()) {
        throw Error(sqlstate::kFeatureNotSupported, "cannot alter type of a column used by a view or rule",
                    {}, fmt::format("View {} reads it.", quote_identifier(readers[0].text)));
    }
    TableColumn& column = table_.columns[position];
    const Type old_type = column.type;
    Expression value = change.conversion ? old_rows_.bind_new(*change.conversion, "USING", change.type).value
                                         : present_value(position);
    if (!can_cast(value.type, change.type, Coercion::kAssignment)) {
        throw Error(sqlstate::kDatatypeMismatch,
                    fmt::format("column \"{}\" cannot be cast automatically to type {}", column.name,
                                type_name(change.type)),
                    {},
                    fmt::format("You might need to specify \"USING {}::{}\".", quote_identifier(column.name),
                                type_name(change.type)));
    }
    if (old_type.id != change.type.id) pin_literals(position);
    design_.set_type(column, change.type, change.collation);
    new_values_[position] = old_rows_.assigned(std::move(value), column);
    if (!column.default_sql.empty()) {
        const Type given = old_rows_.bind_stored(column.default_sql).value.type;
        if (!can_cast(given.is(TypeId::kText) ? old_type : given, column.type, Coercion::kAssignment))
            fail(sqlstate::kDatatypeMismatch,
                 "default for column \"{}\" cannot be cast automatically to type {}", column.name,
                 type_name(column.type));
        old_rows_.bind_stored(column.default_sql, column.type);
    }
    if (column.identity != Identity::kNone) change_sequence(column, {.type = column.type});

    const bool only_lengthens = old_type.id == TypeId::kText &&
                                without_modifiers(old_type) == without_modifiers(column.type) &&
                                !change.conversion &&
                                (column.type.precision < 0 ||
                                 (old_type.precision >= 0 && old_type.precision <= column.type.precision));
    must_rewrite_ |= !only_lengthens || position >= old_.columns.size() ||
                     column.collation != old_.columns[position].collation;
    for (std::size_t i = 0; i < table_.columns.size() && must_rewrite_; ++i) {
        if (table_.columns[i].role == ColumnRole::kComputed)
            table_.columns[i].type = TableExpressions(table_, environment_).value_of(i).type;
    }
    for (const Index& index : table_.indexes) {
        for (const IndexKey& key : index.keys)
            TableDesign::require_indexable(table_.columns[key.column], index, change.column.position);
    }
}

void TableAlteration::apply(const alteration::SetDefault& change) {
    TableColumn& column = table_.columns[find(change.column)];
    if (column.identity != Identity::kNone)
        fail(sqlstate::kSyntaxError, "column \"{}\" of relation \"{}\" is an identity column", column.name,
             table_.name);
    change.value ? design_.set_default(column, *change.value) : column.default_sql.clear();
}

void TableAlteration::apply(const alteration::DropNotNull& drop) {
    const std::size_t position = find(drop.column);
    if (table_.columns[position].identity != Identity::kNone)
        fail(sqlstate::kSyntaxError, "column \"{}\" of relation \"{}\" is an identity column",
             drop.column.text, table_.name);
    for (const Index& index : table_.indexes) {
        if (index.origin == IndexOrigin::kPrimaryKey && contains(index.keys, position, &IndexKey::column))
            fail(sqlstate::kInvalidTableDefinition, "column \"{}\" is in a primary key", drop.column.text);
    }
    table_.columns[position].not_null = false;
}

void TableAlteration::change_sequence(const TableColumn& column, const syntax::SequenceOptions& options) {
    const Catalog& catalog = environment_.catalog_of(table_.is_temporary);
    for (statement::SchemaChange::SequenceChange& own : change_.sequences) {
        if (own.sequence.name != column.sequence) continue;
        const auto changed = changed_sequence(
            own.sequence, own.position ? *own.position : catalog.position_of(own.sequence), options);
        own = {changed.sequence, own.old_name, changed.position ? changed.position : own.position};
        return;
    }
    const Sequence sequence = find_sequence(column.sequence, catalog);
    change_.sequences.push_back(changed_sequence(sequence, catalog.position_of(sequence), options));
}

void TableAlteration::apply(const alteration::ChangeIdentity& change) {
    TableColumn& column = table_.columns[find(change.column)];
    const char* problem =
        !change.adds ? (column.identity == Identity::kNone ? "is not an identity column" : nullptr)
        : column.identity != Identity::kNone ? "is already an identity column"
        : !column.not_null                   ? "must be declared NOT NULL before identity can be added"
        : !column.default_sql.empty() || !column.sequence.empty() ? "already has a default value"
                                                                  : nullptr;
    if (problem != nullptr) {
        const std::string message =
            fmt::format("column \"{}\" of relation \"{}\" {}", column.name, table_.name, problem);
        if (!change.if_exists) throw Error(sqlstate::kObjectNotInPrerequisiteState, message);
        return change_.notices.push_back(message + ", skipping");
    }
    column.identity = change.identity.value_or(column.identity);
    if (change.adds) return design_.add_sequence(column, change.options);
    if (column.identity != Identity::kNone) return change_sequence(column, change.options);
    change_.dropped_sequences.push_back(std::exchange(column.sequence, {}));
    column.default_sql.clear();
}

void TableAlteration::apply(const alteration::DropConstraint& drop) {
    const std::string& name = drop.name.text;
    if (has_constraint(table_, name)) {
        if (std::erase_if(table_.checks, [&](const Check& check) { return check.name == name; }) == 0)
            remove_index(table_, position_of(table_.indexes, name, &Index::name));
        return;
    }
    for (const TableColumn& column : table_.columns) {
        if (column.not_null && name_of_not_null(table_, column) == name)
            return apply(alteration::DropNotNull{{column.name}});
    }
    const std::string message =
        fmt::format("constraint \"{}\" of relation \"{}\" does not exist", name, table_.name);
    if (!drop.if_exists) throw Error(sqlstate::kUndefinedObject, message);
    change_.notices.push_back(message + ", skipping");
}

void TableAlteration::apply(const alteration::Validate& validate) {
    const std::string& name = validate.constraint.text;
    const auto check = std::ranges::find(table_.checks, name, &Check::name);
    if (check == table_.checks.end())
        fail(has_constraint(table_, name) ? sqlstate::kWrongObjectType : sqlstate::kUndefinedObject,
             "check constraint \"{}\" of relation \"{}\" does not exist", name, table_.name);
    if (!std::exchange(check->is_validated, true)) design_.unproven_checks.push_back(name);
}

void TableAlteration::apply(const alteration::Rename& rename) {
    const std::string& to = rename.to.text;
    if (rename.part == alteration::Rename::Part::kWhole) {
        if (to == table_.name) fail(sqlstate::kDuplicateTable, "relation \"{}\" already exists", to);
        table_.name = to;
    } else if (rename.part == alteration::Rename::Part::kConstraint) {
        if (!has_constraint(table_, rename.from.text))
            fail(sqlstate::kUndefinedObject, "constraint \"{}\" for table \"{}\" does not exist",
                 rename.from.text, table_.name);
        if (has_constraint(table_, to))
            fail(sqlstate::kDuplicateObject, "constraint \"{}\" for relation \"{}\" already exists", to,
                 table_.name);
        const auto check = std::ranges::find(table_.checks, rename.from.text, &Check::name);
        (check != table_.checks.end()
             ? check->name
             : std::ranges::find(table_.indexes, rename.from.text, &Index::name)->name) = to;
        std::ranges::sort(table_.checks, {}, &Check::name);
    } else {
        const std::size_t column = find(rename.from);
        if (table_.find_column(to))
            fail(sqlstate::kDuplicateColumn, "column \"{}\" of relation \"{}\" already exists", to,
                 table_.name);
        table_.columns[column].name = to;
        for (Check& check : table_.checks) check.sql = old_rows_.bind_stored(check.sql, {}, &table_).sql;
        for (TableColumn& own : table_.columns) {
            if (own.role == ColumnRole::kComputed)
                own.default_sql = old_rows_.bind_stored(own.default_sql, {}, &table_).sql;
        }
    }
}

void TableAlteration::apply(const alteration::Comment& comment) {
    (comment.column ? table_.columns[find(*comment.column)].comment : table_.comment) = comment.text;
}

Expression TableAlteration::present_value(std::size_t column) const {
    const auto known = new_values_.find(column);
    return known != new_values_.end() ? known->second
                                      : reference_to(static_cast<ColumnId>(column), old_rows_.query);
}

void TableAlteration::fill_added_column(std::size_t position) {
    TableColumn& column = table_.columns[position];
    if (!column.is_visible()) {
        must_rewrite_ |= column.role == ColumnRole::kComputed;
    } else if (const Expression& value = new_values_[position]; value.as<Constant>()) {
        column.earlier_value = value.as<Constant>()->value;
    } else if (column.type.form() != Form::kBytes && !is_volatile(value) &&
               !any_part(value, [](const Expression& part) { return part.as<Let>(); })) {
        change_.earlier_values.emplace_back(position, value);
    } else {
        must_rewrite_ = true;
    }
}

void TableAlteration::follow_in_views() {
    RelationChange moved{old_.name, table_.name, old_.is_temporary};
    const std::vector<std::size_t> before = old_.visible_columns();
    bool is_same = table_.name == old_.name && table_.visible_columns() == before;
    for (const std::size_t i : table_.visible_columns()) {
        const bool is_new = i >= old_.columns.size();
        moved.columns.push_back(
            {table_.columns[i].name, is_new ? std::nullopt : std::optional(position_of(before, i))});
        is_same = is_same && table_.columns[i].name == old_.columns[i].name;
    }
    if (moved.columns.empty())
        fail(sqlstate::kFeatureNotSupported, "a table without columns is not supported");
    if (!is_same) change_.views = views().following(moved, change_.dropped_views);
}

Query TableAlteration::query_of(std::vector<Expression> values) {
    Query& query = old_rows_.query;
    Plan plan{Scan{change_.old_table, old_.name, first_positions(old_.columns.size())}};
    for (ColumnId id = 0; id < old_.columns.size(); ++id) plan.output.push_back(id);
    project_values(plan, std::move(values), query);
    query.root = std::move(plan);
    return std::move(query);
}

void TableAlteration::plan_rewriting() {
    std::vector<Expression> values;
    for (TableColumn& column : table_.columns) {
        values.push_back(column.is_visible() ? present_value(values.size())
                                             : Expression{column.type, Constant{}});
        column.earlier_value = {};
    }
    table_.added_columns = 0;
    table_.statistics = nullptr;
    table_.library_versions = library_versions_of(table_, environment_);
    change_.earlier_values.clear();
    Table tested = table_;
    for (Check& check : tested.checks) {
        if (!check.is_validated) check.sql = "true";
    }
    change_.rules = bind_row_rules(tested, environment_);
    change_.query = query_of(std::move(values));
}

/// Reads only the columns that the new constraints do.
void TableAlteration::plan_check() {
    auto rules = std::make_shared<RowRules>();
    TableExpressions expressions(table_, environment_);
    ColumnSet needed;
    bool has_new_check = false;
    for (const Check& check : table_.checks) {
        const bool is_new = contains(design_.unproven_checks, check.name);
        rules->checks.push_back(is_new ? expressions.bind_stored(check.sql, TypeId::kBoolean).value
                                       : integer_constant(TypeId::kBoolean, 1));
        needed.merge(columns_read(rules->checks.back()));
        has_new_check |= is_new;
    }
    for (ColumnId i = 0; i < table_.columns.size(); ++i) {
        const bool is_sure =
            i < old_.columns.size() ? old_.columns[i].not_null : !is_null(table_.columns[i].earlier_value);
        if (table_.columns[i].not_null && !is_sure) needed.insert(i);
    }
    if (needed.empty() && !has_new_check) return;

    std::vector<Expression> values;
    for (ColumnId i = 0; i < table_.columns.size(); ++i) {
        const Type type = table_.columns[i].type;
        const auto any_value = []<class T>(T zero) { return value_of(zero); };
        values.push_back(needed.contains(i) ? present_value(i)
                                            : Expression{type, Constant{with_form(type.form(), any_value)}});
    }
    rules->columns = std::move(expressions.query.columns);
    change_.rules = std::move(rules);
    change_.rows = statement::SchemaChange::Rows::kChecked;
    change_.query = query_of(std::move(values));
}

void TableAlteration::finish() {
    follow_in_views();
    for (std::size_t i = old_.columns.size(); i < table_.columns.size(); ++i) fill_added_column(i);
    table_.added_columns =
        static_cast<std::uint16_t>(table_.added_columns + table_.columns.size() - old_.columns.size());
    table_.layout = RowLayout(table_.types());
    must_rewrite_ || bytes_added_to(table_) > kMostAddedBytes ? plan_rewriting() : plan_check();
}

}  // namespace sortie::engine
