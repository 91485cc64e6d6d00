#include "planner/binder/sequence_design.hpp"

#include "planner/binder/sql_printer.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/binder/table_scans.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

using SequenceChange = statement::SchemaChange::SequenceChange;

std::int64_t greatest_of(Type type) { return INT64_MAX >> (64 - 8 * stored_width(type)); }

void require_in_sequence(const Sequence& sequence, std::int64_t value, std::string_view what) {
    if (value < sequence.least || value > sequence.greatest)
        fail(sqlstate::kInvalidParameterValue,
             "{} value ({}) must be between MINVALUE ({}) and MAXVALUE ({})", what, value, sequence.least,
             sequence.greatest);
}

void apply_options(Sequence& sequence, const syntax::SequenceOptions& options, bool is_new) {
    // A bound that was its type's follows the type.
    const bool had_least = !is_new && sequence.least == -greatest_of(sequence.type) - 1;
    const bool had_greatest = !is_new && sequence.greatest == greatest_of(sequence.type);
    sequence.type = options.type.value_or(sequence.type);
    if (!is_integer(sequence.type))
        fail(sqlstate::kInvalidParameterValue, "sequence type must be smallint, integer, or bigint");
    const std::int64_t most = greatest_of(sequence.type);
    if (had_least) sequence.least = -most - 1;
    if (had_greatest) sequence.greatest = most;

    sequence.increment = options.increment.value_or(sequence.increment);
    if (sequence.increment == 0) fail(sqlstate::kInvalidParameterValue, "INCREMENT must not be zero");
    const bool ascends = sequence.increment > 0;
    if (is_new || options.least)
        sequence.least = options.least.value_or(std::nullopt).value_or(ascends ? 1 : -most - 1);
    if (is_new || options.greatest)
        sequence.greatest = options.greatest.value_or(std::nullopt).value_or(ascends ? most : -1);
    if (sequence.least < -most - 1 || sequence.greatest > most)
        fail(sqlstate::kInvalidParameterValue,
             "MINVALUE or MAXVALUE is out of range for sequence data type {}", type_name(sequence.type));
    if (sequence.least >= sequence.greatest)
        fail(sqlstate::kInvalidParameterValue, "MINVALUE ({}) must be less than MAXVALUE ({})",
             sequence.least, sequence.greatest);
    sequence.start = options.start.value_or(!is_new   ? sequence.start
                                            : ascends ? sequence.least
                                                      : sequence.greatest);
    require_in_sequence(sequence, sequence.start, "START");
    sequence.cycles = options.cycles.value_or(sequence.cycles);
}

/// The description to change, which is copied from the catalog at first.
Table& table_to_change(statement::SchemaChange& change, const Table& table) {
    const auto known = std::ranges::find(change.other_tables, table.name, &Table::name);
    return known != change.other_tables.end() ? *known : change.other_tables.emplace_back(table);
}

}  // namespace

SequenceChange new_sequence(std::string name, const syntax::SequenceOptions& options, Type type) {
    SequenceChange made{{std::move(name), type}};
    apply_options(made.sequence, options, true);
    made.position = {options.restart.value_or(std::nullopt).value_or(made.sequence.start)};
    require_in_sequence(made.sequence, made.position->value, "RESTART");
    return made;
}

SequenceChange changed_sequence(const Sequence& sequence, SequencePosition position,
                                const syntax::SequenceOptions& options) {
    SequenceChange changed{sequence, sequence.name};
    apply_options(changed.sequence, options, false);
    if (options.restart) changed.position = position = {options.restart->value_or(changed.sequence.start)};
    require_in_sequence(changed.sequence, position.value, "RESTART");
    return changed;
}

Sequence find_sequence(std::string_view name, const Catalog& catalog) {
    if (std::optional<Sequence> sequence = catalog.find_sequence(name)) return std::move(*sequence);
    if (catalog.has_name(name)) fail(sqlstate::kWrongObjectType, "\"{}\" is not a sequence", name);
    fail(sqlstate::kUndefinedTable, "relation \"{}\" does not exist", name);
}

void change_owner(statement::SchemaChange& change, const std::string& sequence,
                  const std::pair<syntax::Name, syntax::Name>& owner, const BindEnvironment& environment) {
    const Catalog& catalog = environment.catalog_of(change.is_temporary);
    catalog.for_each_name(NameKind::kTable, [&](std::string_view name) {
        const std::shared_ptr<const Table> table = catalog.find_table(name);
        const std::size_t column = position_of(table->columns, sequence, &TableColumn::sequence);
        if (column == table->columns.size()) return;
        if (table->columns[column].identity != Identity::kNone)
            fail(sqlstate::kFeatureNotSupported, "cannot change ownership of identity sequence");
        table_to_change(change, *table).columns[column].sequence.clear();
    });
    if (owner.first.text.empty()) return;
    const std::shared_ptr<const Table> table = find_table(owner.first, environment);
    if (table->is_temporary != change.is_temporary)
        fail(sqlstate::kObjectNotInPrerequisiteState,
             "sequence must be in same schema as table it is linked to");
    TableColumn& column =
        table_to_change(change, *table).columns[find_table_columns(*table, {&owner.second, 1}).front()];
    if (!column.sequence.empty()) fail_unsupported(owner.second.position, "a second sequence for one column");
    column.sequence = sequence;
}

void rename_sequence(statement::SchemaChange& change, const std::string& from, const std::string& to,
                     const Catalog& catalog) {
    catalog.for_each_name(NameKind::kTable, [&](std::string_view name) {
        const std::shared_ptr<const Table> table = catalog.find_table(name);
        for (std::size_t i = 0; i < table->columns.size(); ++i) {
            const TableColumn& column = table->columns[i];
            if (std::string sql = with_sequence_renamed(column.default_sql, from, to);
                sql != column.default_sql)
                table_to_change(change, *table).columns[i].default_sql = std::move(sql);
            if (column.sequence == from) table_to_change(change, *table).columns[i].sequence = to;
        }
    });
    catalog.for_each_name(NameKind::kView, [&](std::string_view name) {
        if (!contains(catalog.find_view(name)->dependencies, from)) return;
        View& view = change.views.emplace_back(*catalog.find_view(name));
        view.sql = with_sequence_renamed(view.sql, from, to);
        std::ranges::replace(view.dependencies, from, to);
    });
}

}  // namespace sortie::engine
