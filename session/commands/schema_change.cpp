#include "session/commands/schema_change.hpp"

#include "session/commands/creation.hpp"
#include "session/commands/drop.hpp"
#include "session/commands/index_build.hpp"
#include "session/commands/modification.hpp"
#include "session/commands/row_checker.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "storage/catalog/statistics_builder.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

bool has_index_named(const Table* table, std::string_view name) {
    return table != nullptr && contains(table->indexes, name, &Index::name);
}

/// Gives each unnamed index PostgreSQL's name for it: t_pkey, t_a_b_key, t_a_idx, t_a_idx1, ...
void name_indexes(Table& table, const Table* old, const Catalog& catalog) {
    for (Index& index : table.indexes) {
        const auto is_taken = [&](const std::string& name) {
            return name == table.name || (catalog.has_name(name) && !has_index_named(old, name)) ||
                   std::ranges::count(table.indexes, name, &Index::name) > (name == index.name);
        };
        if (!index.name.empty()) {
            if (is_taken(index.name)) fail_name_taken(index.name);
            continue;
        }
        std::string stem = table.name;
        for (const IndexKey& key : index.keys)
            stem += index.origin == IndexOrigin::kPrimaryKey ? "" : "_" + table.columns[key.column].name;
        stem += index.origin == IndexOrigin::kPrimaryKey         ? "_pkey"
                : index.origin == IndexOrigin::kUniqueConstraint ? "_key"
                                                                 : "_idx";
        std::string name = stem;
        for (int number = 1; is_taken(name); ++number) name = stem + std::to_string(number);
        index.name = name;
    }
}

void extend_statistics(Table& table, Budget& budget) {
    if (!table.statistics || table.statistics->columns.size() == table.columns.size()) return;
    StatisticsBuilder longer(table.statistics->rows, table.columns.size(), affordable_values(budget.limit()),
                             budget);
    for (const ColumnStatistics& column : table.statistics->columns) longer.add(column);
    for (const TableColumn& added : std::span(table.columns).subspan(table.statistics->columns.size())) {
        const bool is_empty = is_null(added.earlier_value);
        longer.add({.null_share = is_empty ? 1.0 : 0.0, .distinct = is_empty ? 0.0 : 1.0});
    }
    table.statistics = longer.statistics();
}

void check_rows(const Table& table, const RowRules* rules, const PhysicalQuery& query,
                StatementScope& scope) {
    RowChecker checker(table, rules, scope);
    Execution(query, scope.resources()).for_each([&](Batch& batch) {
        checker.for_each(batch, [&](RowPointer row, std::size_t) {
            for (const Field& field : table.layout.fields()) {
                if (table.columns[field.index].not_null && field.is_null(row))
                    fail(sqlstate::kNotNullViolation, "column \"{}\" of relation \"{}\" contains null values",
                         table.columns[field.index].name, table.name);
            }
        });
    });
}

/// Returns how many rows it wrote.
std::uint64_t change_table(const statement::SchemaChange& change, const PhysicalQuery* query,
                           WriteTransaction& transaction, StatementScope& scope) {
    const Catalog catalog(transaction.current());
    const Table* old = change.old_table.get();
    Table table = *change.table;
    if ((old == nullptr || old->name != table.name) && catalog.has_name(table.name))
        fail_name_taken(table.name);
    name_indexes(table, old, catalog);
    const ColumnList no_columns;
    Environment environment = scope.environment_of(no_columns);
    for (const auto& [column, value] : change.earlier_values)
        table.columns[column].earlier_value = evaluate_once(value, environment);
    extend_statistics(table, scope.memory.budget());
    const bool writes_rows = query != nullptr && change.rows == statement::SchemaChange::Rows::kWritten;
    if (query != nullptr && !writes_rows) check_rows(table, change.rules.get(), *query, scope);

    if (old == nullptr) {
        give_storage(transaction, table);
    } else {
        for (const Index& index : old->indexes) {
            if (!contains(table.indexes, index.segment, &Index::segment))
                transaction.drop_segment(index.segment);
        }
    }
    std::vector<std::size_t> unbuilt;
    for (std::size_t i = 0; i < table.indexes.size(); ++i) {
        SegmentId& segment = table.indexes[i].segment;
        if (writes_rows || segment == statement::kUnbuilt) unbuilt.push_back(i);
        if (segment == statement::kUnbuilt) segment = transaction.create_segment(SegmentKind::kIndex);
    }
    if (writes_rows && old != nullptr) empty_table(transaction, table);
    save_table(transaction, table);

    std::uint64_t count = 0;
    if (writes_rows) {
        table.indexes.clear();  // they are built afterwards, by sorting
        const statement::Insert insert{
            {.table = std::make_shared<const Table>(std::move(table)), .rules = change.rules}};
        count = Modification(*query, transaction, scope).apply(insert);
    }
    const std::shared_ptr<const Table> saved = catalog.find_table(change.table->name);
    for (const std::size_t i : unbuilt) build_index(saved, saved->indexes[i], transaction, scope);
    return count;
}

}  // namespace

std::optional<std::uint64_t> change_schema(const statement::SchemaChange& change, const PhysicalQuery* query,
                                           const Stores& stores, StatementScope& scope) {
    WriteTransaction& transaction = stores.writer(change.is_temporary);
    const Catalog catalog(transaction.current());
    if (!change.unless_exists.empty() && catalog.has_name(change.unless_exists)) {
        scope.handlers->notify("NOTICE",
                               fmt::format("relation \"{}\" already exists, skipping", change.unless_exists));
        return {};
    }
    for (const std::string& notice : change.notices) scope.handlers->notify("NOTICE", notice);
    if (!change.new_name.empty() && catalog.has_name(change.new_name)) fail_name_taken(change.new_name);

    for (const auto& [sequence, old_name, position] : change.sequences) {
        if (old_name.empty() && catalog.has_name(sequence.name)) fail_name_taken(sequence.name);
        save_sequence(transaction, sequence, position ? *position : catalog.position_of(sequence),
                      old_name.empty());
    }
    for (const Table& table : change.other_tables) save_table(transaction, table);
    for (const View& view : change.views) save_view(stores.writer(view.is_temporary), view, false);
    const std::uint64_t count = change.table ? change_table(change, query, transaction, scope) : 0;
    drop_objects({.kind = statement::ObjectKind::kView, .names = change.dropped_views, .cascade = true},
                 stores, *scope.handlers);
    statement::Drop sequences{statement::ObjectKind::kSequence};
    for (const std::string& name : change.dropped_sequences)
        sequences.names.push_back(syntax::full_name(name, change.is_temporary));
    drop_objects(sequences, stores, *scope.handlers);
    return query != nullptr && !change.old_table ? std::optional(count) : std::nullopt;
}

}  // namespace sortie::engine
