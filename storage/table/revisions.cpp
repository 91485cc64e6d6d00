#include "storage/table/revisions.hpp"

#include "storage/btree/index_key.hpp"

namespace sortie::engine {
namespace {

/// An entry of the tree: both numbers big-endian, so that it sorts by the id.
struct Forwarding {
    RowId id = 0;
    RowId place = 0;

    static Forwarding read(std::string_view entry) {
        if (entry.size() != 2 * kRowIdBytes) fail_damaged("the list of updated rows is malformed");
        const auto start = load<std::uint64_t>(reinterpret_cast<const std::byte*>(entry.data()));
        return {static_cast<RowId>(__builtin_bswap64(start) >> 16), row_id_of(entry)};
    }

    std::string entry() const {
        std::string bytes;
        for (const RowId number : {id, place}) append_row_id(bytes, number);
        return bytes;
    }
};

/// Puts the cursor on the leaf that has the first entry from `id` on, and returns its position there.
std::optional<std::size_t> seek_forwarding(TreeCursor& cursor, RowId id) {
    const std::string key = Forwarding{id}.entry();
    if (!cursor.seek(key)) return {};
    if (const std::size_t position = cursor.leaf().lower_bound(key); position < cursor.leaf().size())
        return position;
    return cursor.step(false) ? std::optional<std::size_t>(0) : std::nullopt;
}

Forwarding forwarding_from(TreeCursor& cursor, RowId id, bool is_exact) {
    const std::optional<std::size_t> position = seek_forwarding(cursor, id);
    const Forwarding found = position ? Forwarding::read(cursor.leaf().entry(*position)) : Forwarding{-1};
    if (is_exact ? found.id != id : found.id < id) fail_damaged("an updated row is lost");
    return found;
}

}  // namespace

RevisionReader::RevisionReader(const Snapshot& snapshot, const Table& table, Context& context)
    : cursor_(snapshot.reader(table.sealed->forwardings), table.sealed->forwardings),
      window_(snapshot, table, table.sealed->revisions, WantedFields::all(), context),
      rows_(context),
      ids_(context) {}

void RevisionReader::seek(RowId first, RowId last) {
    const std::optional<std::size_t> position = seek_forwarding(cursor_, first);
    has_more_ = position.has_value();
    position_ = position.value_or(0);
    last_id_ = last;
}

void RevisionReader::clear() {
    window_.clear();
    last_page_.reset();
}

RowPointer RevisionReader::row_at(RowId place) {
    if (page_of(place) != last_page_ && !window_.add(page_of(place))) return nullptr;
    last_page_ = page_of(place);
    const HeapPage page = window_.page(window_.size() - 1);
    page.require(slot_of(place));
    if (page.is_stub(slot_of(place))) fail_damaged("an updated row is malformed");
    return window_.row(page, slot_of(place));
}

RowPointer RevisionReader::find(RowId id) { return row_at(forwarding_from(cursor_, id, true).place); }

ScannedRows RevisionReader::next() {
    clear();
    rows_.clear();
    ids_.clear();
    while (has_more_ && rows_.size() < kBatchRows) {
        const Forwarding found = Forwarding::read(cursor_.leaf().entry(position_));
        const RowPointer row = found.id <= last_id_ ? row_at(found.place) : nullptr;
        if (row == nullptr) break;
        rows_.push_back(row);
        ids_.push_back(found.id);
        if (++position_ < cursor_.leaf().size()) continue;
        has_more_ = cursor_.step(false);
        position_ = 0;
    }
    return {rows_.span(), ids_.span()};
}

RevisionWriter::RevisionWriter(WriteTransaction& transaction, const Table& table, Context& context)
    : heap_pages_(transaction, table.sealed->revisions),
      tree_pages_(transaction, table.sealed->forwardings),
      heap_(transaction, table, table.sealed->revisions, context),
      tree_(transaction, table.sealed->forwardings) {}

RowId RevisionWriter::place_of(RowId id) const {
    TreeCursor cursor(tree_pages_.reader(), tree_pages_.id());
    return forwarding_from(cursor, id, true).place;
}

void RevisionWriter::insert(RowId id, RowPointer row) {
    tree_.insert(Forwarding{id, heap_.insert(row)}.entry(), false);
}

void RevisionWriter::replace(RowId id, RowPointer row) {
    const RowId old_place = place_of(id);
    const RowId new_place = heap_.replace(old_place, row);
    if (new_place == old_place) return;
    tree_.erase(Forwarding{id, old_place}.entry());
    tree_.insert(Forwarding{id, new_place}.entry(), false);
}

void RevisionWriter::erase(RowId id) {
    const RowId place = place_of(id);
    tree_.erase(Forwarding{id, place}.entry());
    heap_.erase(place);
}

void RevisionWriter::erase_from(RowId first, std::size_t count) {
    if (count > 0 && count == heap_pages_.segment().rows) {
        heap_pages_.clear();
        return tree_pages_.clear();
    }
    for (; count > 0; --count) {
        const Forwarding next = [&] {
            TreeCursor cursor(tree_pages_.reader(), tree_pages_.id());
            return forwarding_from(cursor, first, false);
        }();
        tree_.erase(next.entry());
        heap_.erase(next.place);
    }
}

void RevisionWriter::finish() {
    heap_.finish();
    if (heap_pages_.segment().rows == 0) heap_pages_.clear();
}

}  // namespace sortie::engine
