#include "session/commands/index_build.hpp"

#include "executor/nodes/execution.hpp"
#include "planner/optimizer/optimizer.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/rewriting.hpp"
#include "session/commands/packed_rows.hpp"
#include "storage/btree/index_key.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {
namespace {

/// SELECT the keys and the row id FROM the table ORDER BY all of them.
PhysicalQuery entries_in_order(const std::shared_ptr<const Table>& table, const Index& index,
                               const StatementScope& scope) {
    Query query;
    Scan scan{.table = table, .with_row_id = true};
    Sort sort;
    for (const IndexKey& key : index.keys) {
        const TableColumn& column = table->columns[key.column];
        scan.fields.push_back(key.column);
        sort.keys.push_back({query.add_column(column.name, column.type), key.direction});
    }
    std::vector<ColumnId> scanned = columns_of(sort.keys);
    if (index.condition) {
        scan.fields.push_back(*index.condition);
        scanned.push_back(query.add_column("condition", TypeId::kBoolean));
    }
    sort.keys.push_back({scanned.emplace_back(query.add_column("row id", TypeId::kBigint)), {}});
    query.root = {std::move(scan), {}, scanned};
    if (index.condition) filter_by(query.root, {reference_to(scanned[index.keys.size()], query)});
    project_to(query.root, columns_of(sort.keys), query);
    put_above(query.root, std::move(sort));

    QuerySettings settings = scope.settings;
    settings.enable_indexscan = false;  // the table may list indexes that are still empty
    PlanningMeter meter(scope.memory.budget(), scope.interrupt);
    return optimize(std::move(query), Destination::kReader, scope.memory.budget().workspace(), settings,
                    meter);
}

}  // namespace

void build_index(const std::shared_ptr<const Table>& table, const Index& index, WriteTransaction& transaction,
                 StatementScope& scope) {
    const PhysicalQuery query = entries_in_order(table, index, scope);
    const std::shared_ptr<const Snapshot> snapshot = transaction.freeze();
    Execution execution(query, scope.resources_in(*snapshot, *snapshot));

    std::vector<Type> types;
    types.reserve(index.keys.size());
    for (const IndexKey& key : index.keys) types.push_back(table->columns[key.column].type);
    PackedRows keys(types, scope.memory);
    const std::vector<Field>& fields = keys.layout().fields();

    TreeWriter tree(transaction, index.segment);
    std::string entry;
    while (Batch* batch = execution.next()) {
        const RowId* ids = batch->column(types.size()).data<RowId>();
        keys.for_each_of(*batch, [&](RowPointer row, std::size_t i) {
            const bool has_null = make_index_entry(entry, fields, index, row, ids[i]);
            if (tree.insert(entry, index.unique && !has_null)) return;
            throw Error(sqlstate::kUniqueViolation,
                        fmt::format("could not create unique index \"{}\"", index.name), {},
                        fmt::format("Key {} is duplicated.", describe_key(*table, index, fields, row)));
        });
    }
}

}  // namespace sortie::engine
