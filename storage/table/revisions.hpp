// The current versions of sealed rows that have been updated.
//
// Such a row keeps its id, so no index needs to hear of it. The new version lies in a second heap, and a
// B-tree leads from the id to its place there. Rewriting the group takes it back in.
#pragma once

#include "storage/btree/tree_cursor.hpp"
#include "storage/btree/tree_writer.hpp"
#include "storage/heap/heap_scan.hpp"
#include "storage/heap/heap_window.hpp"
#include "storage/heap/heap_writer.hpp"

namespace sortie::engine {

class RevisionReader {
public:
    RevisionReader(const Snapshot& snapshot, const Table& table, Context& context);

    /// Goes to those from `first` to `last`.
    void seek(RowId first, RowId last);
    /// With their ids, in the order of those.
    ScannedRows next();

    /// One that exists. Null if it holds too many pages since the last clear().
    RowPointer find(RowId id);
    void clear();

private:
    RowPointer row_at(RowId place);

    TreeCursor cursor_;
    HeapWindow window_;
    std::optional<PageNumber> last_page_;
    std::size_t position_ = 0;
    bool has_more_ = false;
    RowId last_id_ = 0;
    Array<RowPointer> rows_;
    Array<RowId> ids_;
};

class RevisionWriter {
public:
    static constexpr std::size_t kLongestRow = HeapPage::kLongestRow;

    RevisionWriter(WriteTransaction& transaction, const Table& table, Context& context);

    void insert(RowId id, RowPointer row);
    // These are for a row that has one.
    void replace(RowId id, RowPointer row);
    void erase(RowId id);
    /// Valid until the next call.
    RowPointer read(RowId id) { return heap_.read(place_of(id), WantedFields::all()); }
    /// Erases the `count` that there are from `first` on.
    void erase_from(RowId first, std::size_t count);

    /// After the last change.
    void finish();

private:
    RowId place_of(RowId id) const;

    SegmentWriter heap_pages_;
    SegmentWriter tree_pages_;
    HeapWriter heap_;
    TreeWriter tree_;
};

}  // namespace sortie::engine
