#include "planner/binder/table_design.hpp"

#include "planner/binder/collating.hpp"
#include "planner/binder/collation_names.hpp"
#include "planner/binder/nearest_name.hpp"
#include "planner/binder/sequence_design.hpp"
#include "planner/binder/stored_text.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// The stem, or else the stem with the first number that makes it free.
template <class IsTaken>
std::string free_name(const std::string& stem, const IsTaken& is_taken) {
    std::string name = stem;
    for (int number = 1; is_taken(name); ++number) name = stem + std::to_string(number);
    return name;
}

[[noreturn]] void fail_constraint_taken(const syntax::Name& name, const Table& table) {
    fail_at(name.position, sqlstate::kDuplicateObject, "constraint \"{}\" for relation \"{}\" already exists",
            name.text, table.name);
}

std::size_t column_of_key(const Table& table, const syntax::Name& name) {
    if (const std::optional<std::size_t> column = table.find_column(name.text)) return *column;
    std::vector<std::string_view> names;
    for (const std::size_t column : table.visible_columns()) names.push_back(table.columns[column].name);
    throw Error(sqlstate::kUndefinedColumn, fmt::format("column \"{}\" does not exist", name.text),
                name.position, suggest_name("column", name.text, names));
}

}  // namespace

void append_column(std::vector<TableColumn>& columns, TableColumn column, std::size_t position) {
    if (columns.size() == kMaxColumns)
        fail_at(position, sqlstate::kTooManyColumns, "tables can have at most {} columns", kMaxColumns);
    const auto is_namesake = [&](const TableColumn& other) {
        return other.is_visible() && other.name == column.name;
    };
    if (column.is_visible() && std::ranges::any_of(columns, is_namesake))
        fail_at(position, sqlstate::kDuplicateColumn, "column \"{}\" specified more than once", column.name);
    columns.push_back(std::move(column));
}

bool has_constraint(const Table& table, std::string_view name) {
    return contains(table.checks, name, &Check::name) ||
           std::ranges::any_of(table.indexes, [&](const Index& index) {
               return index.name == name && index.origin != IndexOrigin::kCreateIndex;
           });
}

std::string name_of_not_null(const Table& table, const TableColumn& column) {
    return fmt::format("{}_{}_not_null", table.name, column.name);
}

void TableDesign::set_type(TableColumn& column, Type type,
                           const std::optional<syntax::Name>& collation) const {
    column.type = type;
    column.collation = nullptr;
    if (!collation) return;
    const Collation found = find_collation(*collation, environment_);
    require_collatable(type, found, collation->position);
    if (!found.locale.empty()) column.collation = std::make_shared<Collation>(found);
}

void TableDesign::set_default(TableColumn& column, const syntax::WrittenText& value) const {
    const TableExpressions::Bound bound =
        TableExpressions(table_, environment_).bind_new(value, "DEFAULT expressions", column.type);
    if (!bound.columns.empty())
        fail_at(value.start, sqlstate::kFeatureNotSupported,
                "cannot use column reference in DEFAULT expression");
    for (const syntax::Name& name : sequences_named_in(bound.sql)) {
        const auto is_new = [&](const auto& own) { return own.sequence.name == name.text; };
        if (std::ranges::none_of(change_.sequences, is_new))
            find_sequence(name.text,
                          environment_.catalog_of(table_.is_temporary && environment_.finds_temporary(name)));
    }
    column.default_sql = bound.sql;
}

void TableDesign::add_sequence(TableColumn& column, const syntax::SequenceOptions& options) {
    if (!is_integer(column.type))
        fail(sqlstate::kInvalidParameterValue, "identity column type must be smallint, integer, or bigint");
    const auto is_taken = [&](const std::string& name) {
        return environment_.catalog_of(table_.is_temporary).has_name(name) ||
               std::ranges::any_of(change_.sequences,
                                   [&](const auto& own) { return own.sequence.name == name; });
    };
    column.sequence = options.name ? options.name->text
                                   : free_name(fmt::format("{}_{}_seq", table_.name, column.name), is_taken);
    column.default_sql = next_value_sql(column.sequence);
    column.not_null = true;
    change_.sequences.push_back(new_sequence(column.sequence, options, column.type));
}

void TableDesign::add_column(const syntax::ColumnDefinition& definition) {
    TableColumn column{.name = definition.name.text, .identity = definition.identity};
    set_type(column, definition.type, definition.collation);
    if (definition.default_value) set_default(column, *definition.default_value);
    if (definition.is_serial || definition.identity != Identity::kNone)
        add_sequence(column, definition.sequence);
    append_column(table_.columns, std::move(column), definition.name.position);
}

void TableDesign::add_check(const syntax::Constraint& check) {
    const TableExpressions::Bound bound =
        TableExpressions(table_, environment_)
            .bind_new(check.condition, "check constraints", TypeId::kBoolean);
    if (has_constraint(table_, check.name.text) && !check.name.text.empty())
        fail_constraint_taken(check.name, table_);
    const std::string stem =
        table_.name + (bound.columns.size() == 1 ? "_" + table_.columns[*bound.columns.begin()].name : "") +
        "_check";
    const std::string name =
        !check.name.text.empty()
            ? check.name.text
            : free_name(stem, [&](const std::string& each) { return has_constraint(table_, each); });
    if (check.is_validated) unproven_checks.push_back(name);
    table_.checks.insert(std::ranges::upper_bound(table_.checks, name, {}, &Check::name),
                         {name, bound.sql, check.is_validated || !change_.old_table});
}

void TableDesign::add_constraint(const syntax::Constraint& constraint) {
    using enum syntax::Constraint::Kind;
    const syntax::Name& name = constraint.name;
    if (constraint.kind == kCheck) return add_check(constraint);
    if (contains(table_.checks, name.text, &Check::name)) fail_constraint_taken(name, table_);
    if (constraint.kind == kPrimaryKey && contains(table_.indexes, IndexOrigin::kPrimaryKey, &Index::origin))
        fail_at(name.position, sqlstate::kInvalidTableDefinition,
                "multiple primary keys for table \"{}\" are not allowed", table_.name);

    syntax::IndexDefinition index{
        .name = name, .unique = true, .nulls_are_equal = constraint.nulls_are_equal};
    for (const syntax::Name& column : constraint.columns) {
        index.keys.push_back({column});
        table_.columns[column_of_key(table_, column)].not_null |= constraint.kind != kUnique;
    }
    if (constraint.kind != kNotNull)
        add_index(index,
                  constraint.kind == kUnique ? IndexOrigin::kUniqueConstraint : IndexOrigin::kPrimaryKey);
}

void TableDesign::require_indexable(const TableColumn& column, const Index& index, std::size_t position) {
    if (column.type.id == TypeId::kJson)
        throw Error(sqlstate::kUndefinedObject,
                    "data type json has no default operator class for access method \"btree\"", {},
                    "Use jsonb.");
    // An index goes by the bytes, so that no version of ICU can put it out of order.
    if (index.unique && column.collation && !column.collation->is_deterministic)
        fail_unsupported(position, "a unique index on a column with a nondeterministic collation");
}

std::size_t TableDesign::add_computed_column(const std::string& name, const syntax::WrittenText& expression,
                                             std::optional<Type> type) {
    TableExpressions expressions(table_, environment_);
    const TableExpressions::Bound bound =
        expressions.bind_new(expression, type ? "index predicates" : "index expressions", type);
    if (!bound.is_immutable)
        fail_at(expression.start, sqlstate::kInvalidObjectDefinition,
                "functions in index {} must be marked IMMUTABLE", type ? "predicate" : "expression");
    TableColumn column{
        .name = name, .type = bound.value.type, .default_sql = bound.sql, .role = ColumnRole::kComputed};
    if (const Collation* collation = settled(collation_of(bound.value, expressions.query), expressions.query))
        column.collation = std::make_shared<Collation>(*collation);
    append_column(table_.columns, std::move(column), expression.start);
    return table_.columns.size() - 1;
}

void TableDesign::add_index(const syntax::IndexDefinition& definition, IndexOrigin origin) {
    if (definition.keys.size() > kMaxIndexKeys)
        fail_at(definition.name.position, sqlstate::kTooManyColumns,
                "cannot use more than {} columns in an index", kMaxIndexKeys);
    Index index{definition.name.text,
                {},
                definition.unique,
                origin,
                statement::kUnbuilt,
                {},
                definition.unique && definition.nulls_are_equal};
    if (definition.where) index.condition = add_computed_column("where", *definition.where, TypeId::kBoolean);
    for (const syntax::IndexDefinition::Key& key : definition.keys) {
        index.keys.push_back({key.expression ? add_computed_column(key.name.text, *key.expression, {})
                                             : column_of_key(table_, key.name),
                              key.direction});
        require_indexable(table_.columns[index.keys.back().column], index, key.name.position);
    }
    table_.indexes.push_back(std::move(index));
}

}  // namespace sortie::engine
