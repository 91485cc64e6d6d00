#include "storage/catalog/catalog_store.hpp"

#include "storage/catalog/description.hpp"
#include "storage/catalog/description_cache.hpp"
#include "storage/pager/segment_writer.hpp"

namespace sortie::engine {
namespace {

void add_names(NameList& names, const View& view) { names.add(view.name, NameKind::kView, view.description); }

void add_names(NameList& names, const StoredCollation& collation) {
    names.add(catalog_name_of_collation(collation.name), NameKind::kCollation, collation.description);
}

void add_names(NameList& names, const Sequence& sequence) {
    names.add(sequence.name, NameKind::kSequence, sequence.description);
}

void add_names(NameList& names, const Table& table) {
    names.add(table.name, NameKind::kTable, table.description);
    for (const Index& index : table.indexes) names.add(index.name, NameKind::kIndex, table.description);
}

/// Makes the transaction's catalog show this, in place of whatever its segment described.
std::shared_ptr<const NameList> publish_names(WriteTransaction& transaction, const auto& described) {
    auto names = std::make_shared<NameList>(*transaction.current().names, described.description);
    add_names(*names, described);
    names->finish();
    transaction.set_names(names);
    return names;
}

template <class Described>
std::shared_ptr<const Described> publish(WriteTransaction& transaction, Described described) {
    const std::shared_ptr<const NameList> names = publish_names(transaction, described);
    return names->cache().add(std::move(described), names->version());
}

void withdraw(WriteTransaction& transaction, SegmentId description) {
    transaction.drop_segment(description);
    transaction.set_names(std::make_shared<NameList>(*transaction.current().names, description));
    transaction.current().names->cache().forget(description);
}

template <class Described>
void write_description(WriteTransaction& transaction, const Described& described) {
    SegmentWriter(transaction, described.description)
        .write_blob(describe(described, transaction.current().memory).span());
}

std::shared_ptr<const Table> publish_table(WriteTransaction& transaction, Table table) {
    copy_counts(table, transaction.current());
    return publish(transaction, std::move(table));
}

/// Calls visit(id, kind) for each segment that holds a table's rows.
template <class Visit>
void for_each_row_segment(const Table& table, Visit visit) {
    visit(table.heap, SegmentKind::kHeap);
    visit(table.overflow, SegmentKind::kOverflow);
    if (!table.sealed) return;
    visit(table.sealed->groups, SegmentKind::kGroups);
    visit(table.sealed->columns, SegmentKind::kColumns);
    visit(table.sealed->revisions, SegmentKind::kHeap);
    visit(table.sealed->forwardings, SegmentKind::kIndex);
}

}  // namespace

std::shared_ptr<const NameList> load_catalog(const Snapshot& snapshot) {
    auto names = std::make_shared<NameList>(std::make_shared<DescriptionCache>(snapshot.memory.budget()),
                                            snapshot.memory);
    std::vector<bool> claimed(snapshot.segments.size());
    const auto claim = [&](SegmentId id, SegmentKind kind) {
        if (id >= claimed.size() || claimed[id] || snapshot.segments[id].kind != kind)
            fail_damaged("a table has lost its pages");
        claimed[id] = true;
    };
    for (SegmentId id = 0; id < snapshot.segments.size(); ++id) {
        if (snapshot.segments[id].kind == SegmentKind::kView) {
            add_names(*names, read_view(snapshot, id));
        } else if (snapshot.segments[id].kind == SegmentKind::kCollation) {
            add_names(*names, read_collation(snapshot, id));
        } else if (snapshot.segments[id].kind == SegmentKind::kSequence) {
            add_names(*names, read_sequence(snapshot, id));
        } else if (snapshot.segments[id].kind == SegmentKind::kTable) {
            const Table table = read_table(snapshot, id, 0);
            for_each_row_segment(table, claim);
            for (const Index& index : table.indexes) claim(index.segment, SegmentKind::kIndex);
            add_names(*names, table);
        }
    }
    names->finish();
    return names;
}

void give_storage(WriteTransaction& transaction, Table& table) {
    table.layout = RowLayout(table.types());
    table.description = transaction.create_segment(SegmentKind::kTable);
    table.heap = transaction.create_segment(SegmentKind::kHeap);
    table.overflow = transaction.create_segment(SegmentKind::kOverflow);
    for (Index& index : table.indexes) index.segment = transaction.create_segment(SegmentKind::kIndex);
}

std::shared_ptr<const Table> give_sealed_storage(WriteTransaction& transaction, std::string_view name) {
    Table table = *Catalog(transaction.current()).find_table(name);
    table.sealed = {
        transaction.create_segment(SegmentKind::kGroups), transaction.create_segment(SegmentKind::kColumns),
        transaction.create_segment(SegmentKind::kHeap), transaction.create_segment(SegmentKind::kIndex)};
    return save_table(transaction, std::move(table));
}

std::shared_ptr<const Table> save_table(WriteTransaction& transaction, Table table) {
    write_description(transaction, table);
    return publish_table(transaction, std::move(table));
}

void save_sequence(WriteTransaction& transaction, Sequence sequence, SequencePosition position, bool is_new) {
    if (is_new) sequence.description = transaction.create_segment(SegmentKind::kSequence);
    write_description(transaction, sequence);
    move_sequence(transaction, sequence, position);
    publish_names(transaction, sequence);
}

void move_sequence(WriteTransaction& transaction, const Sequence& sequence, SequencePosition position) {
    Segment& record = transaction.change_segment(sequence.description);
    record.changes = static_cast<std::uint64_t>(position.value);
    record.anchor = position.is_used;
}

void drop_sequence(WriteTransaction& transaction, const Sequence& sequence) {
    withdraw(transaction, sequence.description);
}

void save_view(WriteTransaction& transaction, View view, bool is_new) {
    if (is_new) view.description = transaction.create_segment(SegmentKind::kView);
    write_description(transaction, view);
    publish(transaction, std::move(view));
}

void save_collation(WriteTransaction& transaction, const Collation& collation) {
    const StoredCollation stored{collation, transaction.create_segment(SegmentKind::kCollation)};
    write_description(transaction, stored);
    publish_names(transaction, stored);
}

void drop_collation(WriteTransaction& transaction, const StoredCollation& collation) {
    withdraw(transaction, collation.description);
}

void empty_rows(WriteTransaction& transaction, const Table& table) {
    for_each_row_segment(table, [&](SegmentId id, SegmentKind) { SegmentWriter(transaction, id).clear(); });
}

void empty_table(WriteTransaction& transaction, const Table& table) {
    empty_rows(transaction, table);
    for (const Index& index : table.indexes) SegmentWriter(transaction, index.segment).clear();
}

void drop_table(WriteTransaction& transaction, const Table& table) {
    for_each_row_segment(table, [&](SegmentId id, SegmentKind) { transaction.drop_segment(id); });
    for (const Index& index : table.indexes) transaction.drop_segment(index.segment);
    withdraw(transaction, table.description);
}

void drop_view(WriteTransaction& transaction, const View& view) { withdraw(transaction, view.description); }

void refresh_counts(WriteTransaction& transaction, const Table& table) {
    const RowCounts now = count_rows(transaction.current(), table);
    const auto has_drifted = [&](std::uint64_t a, std::uint64_t b) {
        return std::max(a, b) - std::min(a, b) > now.rows / 20;
    };
    if (has_drifted(now.rows, table.rows) || has_drifted(now.sealed_rows, table.sealed_rows))
        publish_table(transaction, table);
}

}  // namespace sortie::engine
