#include "storage/heap/heap_writer.hpp"

#include "storage/heap/overflow.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kRoomWorthReusing = kPageBytes / 4;

}  // namespace

HeapWriter::HeapWriter(WriteTransaction& transaction, const Table& table, SegmentId heap, Context& context)
    : layout_(table.layout),
      layouts_(table),
      heap_(transaction, heap),
      overflow_(transaction, table.overflow),
      long_row_(context),
      widened_row_(context) {}

HeapPage HeapWriter::open(OpenPage& open_page, PageNumber number) {
    if (!open_page.pin || open_page.number != number)
        open_page = {number, heap_.modify(number),
                     layouts_.current() == 0 ? PageRef() : heap_.reader().locate(number)};
    return layouts_.checked_page(open_page.pin, heap_.id(), open_page.ref);
}

std::size_t HeapWriter::noted_room(PageRef page) const {
    return layouts_.is_current(layout_number_of(page)) ? page.note & 0xFFFF : 0;
}

void HeapWriter::note_room(PageNumber page, std::size_t room) {
    heap_.set_note(page, heap_note(layouts_.current(), room));
}

void HeapWriter::count_new_row(std::size_t bytes) {
    Segment& heap = heap_.segment();
    ++heap.rows;
    ++heap.changes;
    heap.bytes += bytes;
}

RowId HeapWriter::insert(RowPointer row) {
    const ConstBytes bytes(row, layout_.size_of(row));
    count_new_row(bytes.size());
    return bytes.size() <= HeapPage::kLongestRow ? place(bytes, false)
                                                 : place(write_long_row(overflow_, bytes));
}

RowId HeapWriter::insert_copy(SegmentReader& overflow, RowStub stub) {
    count_new_row(stub.bytes);
    return place(copy_long_row(overflow, stub, overflow_));
}

RowId HeapWriter::place(ConstBytes content, bool is_stub) {
    if (const PageNumber anchor = heap_.segment().anchor;
        !target_.pin && has_page(anchor) &&
        (layouts_.current() == 0 || layouts_.is_current(layout_number_of(heap_.reader().locate(anchor))))) {
        open(target_, anchor);
        next_slot_ = 0;
    }
    for (;; advance_target(content.size() + HeapPage::kSlotBytes)) {
        if (!target_.pin) continue;
        HeapPage page(target_.pin.data());
        const std::size_t slot = page.vacant_slot(next_slot_);
        if (!page.put(slot, content, is_stub, layout_)) continue;
        next_slot_ = slot + 1;
        return row_id(target_.number, slot);
    }
}

void HeapWriter::advance_target(std::size_t needed) {
    Segment& heap = heap_.segment();
    PageNumber next = heap.anchor;
    if (target_.pin) {
        const std::size_t room = HeapPage(target_.pin.data()).room();
        if (noted_room(heap_.reader().locate(target_.number)) != 0)
            note_room(target_.number, room < kRoomWorthReusing ? 0 : room);
        next = target_.number + 1;
    }
    // The last page may have room that no deletion made.
    for (SegmentReader reader = heap_.reader();
         (next = reader.next_used(next)) + 1 < heap.pages && noted_room(reader.locate(next)) < needed;)
        ++next;
    if (next < heap.pages && layouts_.is_current(layout_number_of(heap_.reader().locate(next)))) {
        open(target_, next);
    } else {
        SegmentWriter::NewPage page = heap_.allocate();
        target_ = {page.number, std::move(page.pin), {.note = heap_note(layouts_.current(), 0)}};
        if (layouts_.current() != 0) note_room(target_.number, 0);
    }
    heap.anchor = target_.number;
    next_slot_ = 0;
}

HeapPage HeapWriter::open_row(RowId id) {
    if (edited_.number != page_of(id)) leave_edited_page();
    const HeapPage page = open(edited_, page_of(id));
    page.require(slot_of(id));
    return page;
}

void HeapWriter::leave_edited_page() {
    if (!edited_.pin) return;
    const HeapPage page(edited_.pin.data());
    if (page.room() < kRoomWorthReusing) return;
    if (page.slots() == 0 && edited_.number != target_.number) {
        edited_.pin = {};
        return heap_.release(std::exchange(edited_.number, kNoPage));
    }
    if (!layouts_.is_current(layout_number_of(edited_.ref))) return;
    note_room(edited_.number, page.room());
    lowest_roomy_ = std::min(lowest_roomy_, edited_.number);
}

RowPointer HeapWriter::read(RowId id, const WantedFields& wanted) {
    return row_in(open_row(id), slot_of(id), wanted);
}

RowPointer HeapWriter::row_in(HeapPage page, std::size_t slot, const WantedFields& wanted) {
    RowPointer row = page.is_stub(slot) ? nullptr : page.row(slot);
    if (page.is_stub(slot)) {
        const RowLayout& layout = layouts_[page.layout_number()];
        SegmentReader overflow = overflow_.reader();
        long_row_.clear();
        read_long_row(overflow, page.stub(slot), layout, wanted,
                      wanted_size(overflow, page.stub(slot), layout, wanted), long_row_);
        row = long_row_.data();
    }
    if (layouts_.is_current(page.layout_number())) return row;
    widened_row_.clear();
    layouts_.widen(page.layout_number(), row, widened_row_);
    return widened_row_.data();
}

void HeapWriter::take_page(PageNumber number, const std::function<void(RowId, RowPointer)>& visit) {
    Pin pin = heap_.reader().fetch(number);
    const HeapPage page = layouts_.checked_page(pin, heap_.id(), heap_.reader().locate(number));
    const WantedFields all = WantedFields::all();
    for (std::size_t slot = 0; slot < page.slots(); ++slot) {
        if (page.is_deleted(slot)) continue;
        visit(row_id(number, slot), row_in(page, slot, all));
        forget(page, slot);
        heap_.count_off(1);
    }
    pin = {};
    heap_.release(number);
}

/// Takes a row out of the heap's size, and frees its overflow pages.
void HeapWriter::forget(HeapPage page, std::size_t slot) {
    heap_.segment().bytes -=
        page.is_stub(slot) ? page.stub(slot).bytes : layouts_[page.layout_number()].size_of(page.row(slot));
    if (page.is_stub(slot)) release_long_row(overflow_, page.stub(slot));
}

RowId HeapWriter::replace(RowId id, RowPointer row) {
    const std::size_t slot = slot_of(id);
    HeapPage page = open_row(id);
    if (!layouts_.is_current(page.layout_number())) {
        erase(id);
        return insert(row);
    }
    ConstBytes content(row, layout_.size_of(row));
    forget(page, slot);
    ++heap_.segment().changes;
    heap_.segment().bytes += content.size();
    if (page.overwrite(slot, content, layout_)) return id;

    const bool is_long = content.size() > HeapPage::kLongestRow;
    const RowStub stub = is_long ? write_long_row(overflow_, content) : RowStub{};
    if (is_long) content = std::as_bytes(std::span(&stub, 1));
    page.erase(slot, layout_);
    const std::size_t vacant = std::min(slot, page.slots());  // an emptied page has no slots
    return page.put(vacant, content, is_long, layout_) ? row_id(page_of(id), vacant)
                                                       : place(content, is_long);
}

void HeapWriter::erase(RowId id) {
    HeapPage page = open_row(id);
    forget(page, slot_of(id));
    page.erase(slot_of(id), layouts_[page.layout_number()]);
    heap_.count_off(1);
    ++heap_.segment().changes;
}

void HeapWriter::finish() {
    leave_edited_page();
    target_ = {};
    edited_ = {};
    Segment& heap = heap_.segment();
    heap.anchor = std::min(heap.anchor, std::exchange(lowest_roomy_, kNoPage));
}

}  // namespace sortie::engine
