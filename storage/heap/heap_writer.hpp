#pragma once

// Adds, replaces and removes the rows of one heap.
//
// New rows go to the segment's anchor page, and on from there, so a load keeps its order. A page
// that deletions have emptied by a quarter says so in its note and pulls the anchor back, which is
// how steady updates come to reuse space. One that they have emptied is released.

#include "storage/catalog/table.hpp"
#include "storage/heap/heap_page.hpp"
#include "storage/heap/page_layouts.hpp"
#include "storage/heap/wanted_fields.hpp"
#include "storage/pager/segment_writer.hpp"

namespace sortie::engine {

class HeapWriter {
public:
    /// `heap` is one of the table's two.
    HeapWriter(WriteTransaction& transaction, const Table& table, SegmentId heap, Context& context);

    bool has_page(PageNumber page) const {
        return (edited_.pin && page == edited_.number) || heap_.reader().has(page);
    }

    RowId insert(RowPointer row);
    /// Inserts a long row of another heap of the same layout, without holding it in memory.
    RowId insert_copy(SegmentReader& overflow, RowStub stub);
    /// Keeps the row's id if the new one fits its page.
    RowId replace(RowId id, RowPointer row);
    void erase(RowId id);
    /// A row that is about to be replaced or erased. Valid until the next call of any kind.
    RowPointer read(RowId id, const WantedFields& wanted);

    /// Shows each row of a page, and releases it.
    void take_page(PageNumber number, const std::function<void(RowId, RowPointer)>& visit);

    /// After the last change, or before another writer's.
    void finish();

private:
    /// A page that is pinned for changing.
    struct OpenPage {
        PageNumber number = kNoPage;
        Pin pin;
        PageRef ref = {};
    };

    HeapPage open(OpenPage& open_page, PageNumber number);
    HeapPage open_row(RowId id);
    void leave_edited_page();
    /// What the page's note offers to new rows.
    std::size_t noted_room(PageRef page) const;
    void note_room(PageNumber page, std::size_t room);
    void advance_target(std::size_t needed);
    void count_new_row(std::size_t bytes);
    RowId place(ConstBytes content, bool is_stub);
    RowId place(RowStub stub) { return place(std::as_bytes(std::span(&stub, 1)), true); }
    RowPointer row_in(HeapPage page, std::size_t slot, const WantedFields& wanted);
    void forget(HeapPage page, std::size_t slot);

    const RowLayout& layout_;
    PageLayouts layouts_;
    SegmentWriter heap_;
    SegmentWriter overflow_;
    /// Where rows are being added, and where they are being replaced or removed.
    OpenPage target_;
    OpenPage edited_;
    std::size_t next_slot_ = 0;
    /// The lowest page that has gained room. It becomes the anchor at the end.
    PageNumber lowest_roomy_ = kNoPage;
    Array<std::byte> long_row_;
    Array<std::byte> widened_row_;
};

}  // namespace sortie::engine
