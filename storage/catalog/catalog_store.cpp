#include "storage/catalog/catalog_store.hpp"

#include "storage/catalog/description.hpp"
#include "storage/pager/segment_writer.hpp"

namespace sortie::engine {
namespace {

template <class Change>
void change_catalog(WriteTransaction& transaction, Change change) {
    auto catalog = std::make_shared<Catalog>(*transaction.current().catalog);
    change(*catalog);
    transaction.set_catalog(std::move(catalog));
}

void write_description(WriteTransaction& transaction, SegmentId segment, std::string_view bytes) {
    SegmentWriter(transaction, segment).write_blob(std::as_bytes(std::span(bytes)));
}

void copy_counts(Table& table, const Snapshot& snapshot) {
    table.rows = snapshot.segments[table.heap].rows;
    table.pages =
        std::uint64_t{snapshot.segments[table.heap].pages} + snapshot.segments[table.overflow].pages;
}

std::shared_ptr<const Table> publish_table(WriteTransaction& transaction, Table table) {
    copy_counts(table, transaction.current());
    auto shared = std::make_shared<const Table>(std::move(table));
    change_catalog(transaction, [&](Catalog& catalog) { catalog.tables[shared->name] = shared; });
    return shared;
}

}  // namespace

std::shared_ptr<const Catalog> load_catalog(const Snapshot& snapshot) {
    auto catalog = std::make_shared<Catalog>();
    std::vector<bool> claimed(snapshot.segments.size());
    const auto claim = [&](SegmentId id, SegmentKind kind) {
        if (id >= claimed.size() || claimed[id] || snapshot.segments[id].kind != kind)
            fail_damaged("a table has lost its pages");
        claimed[id] = true;
    };
    for (SegmentId id = 0; id < snapshot.segments.size(); ++id) {
        if (snapshot.segments[id].kind == SegmentKind::kView) {
            auto view = std::make_shared<View>(view_from_description(read_blob(snapshot.reader(id))));
            view->description = id;
            catalog->views[view->name] = view;
        } else if (snapshot.segments[id].kind == SegmentKind::kTable) {
            auto table = std::make_shared<Table>(table_from_description(read_blob(snapshot.reader(id))));
            table->description = id;
            claim(table->heap, SegmentKind::kHeap);
            claim(table->overflow, SegmentKind::kOverflow);
            for (const Index& index : table->indexes) claim(index.segment, SegmentKind::kIndex);
            copy_counts(*table, snapshot);
            catalog->tables[table->name] = table;
        }
    }
    return catalog;
}

void give_storage(WriteTransaction& transaction, Table& table) {
    table.layout = RowLayout(table.types());
    table.description = transaction.create_segment(SegmentKind::kTable);
    table.heap = transaction.create_segment(SegmentKind::kHeap);
    table.overflow = transaction.create_segment(SegmentKind::kOverflow);
    for (Index& index : table.indexes) index.segment = transaction.create_segment(SegmentKind::kIndex);
}

std::shared_ptr<const Table> save_table(WriteTransaction& transaction, Table table) {
    write_description(transaction, table.description, describe(table));
    return publish_table(transaction, std::move(table));
}

void save_view(WriteTransaction& transaction, View view) {
    const std::shared_ptr<const View> old = transaction.current().catalog->find_view(view.name);
    view.description = old ? old->description : transaction.create_segment(SegmentKind::kView);
    write_description(transaction, view.description, describe(view));
    change_catalog(transaction,
                   [&](Catalog& catalog) { catalog.views[view.name] = std::make_shared<const View>(view); });
}

void empty_table(WriteTransaction& transaction, const Table& table) {
    for (const SegmentId id : {table.heap, table.overflow}) SegmentWriter(transaction, id).clear();
    for (const Index& index : table.indexes) SegmentWriter(transaction, index.segment).clear();
}

void drop_table(WriteTransaction& transaction, const Table& table) {
    for (const SegmentId id : {table.heap, table.overflow, table.description}) transaction.drop_segment(id);
    for (const Index& index : table.indexes) transaction.drop_segment(index.segment);
    change_catalog(transaction, [&](Catalog& catalog) { catalog.tables.erase(table.name); });
}

void drop_view(WriteTransaction& transaction, const View& view) {
    transaction.drop_segment(view.description);
    change_catalog(transaction, [&](Catalog& catalog) { catalog.views.erase(view.name); });
}

void refresh_counts(WriteTransaction& transaction, const Table& table) {
    const std::uint64_t rows = transaction.current().segments[table.heap].rows;
    if (std::max(rows, table.rows) - std::min(rows, table.rows) > rows / 20)
        publish_table(transaction, table);
}

}  // namespace sortie::engine
