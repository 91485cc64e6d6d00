#include "storage/pager/segment_writer.hpp"

#include <algorithm>

#include "types/row_layout.hpp"

namespace sortie::engine {

/// The page behind `ref`, dirty and seen by no snapshot: itself, a copy, or a new one if there is none.
Pin SegmentWriter::own(PageRef& ref) {
    FreeSpace& space = transaction_.free_space();
    Pin old = ref.place != 0 ? pool_.fetch(ref) : Pin();
    if (old && space.is_private(ref)) {
        old.mark_dirty();
        return old;
    }
    const PageRef moved{space.allocate(), ref.note, transaction_.current().epoch};
    Pin pin = pool_.create(moved.place);
    store(pin.data(), PageStamp{0, moved.epoch});
    std::byte* body = pin.body();
    if (old) {
        std::memcpy(body, old.body(), kPageBodyBytes);
        space.retire(ref);
    } else {
        std::memset(body, 0, kPageBodyBytes);
    }
    if (!old || old.is_checked_for(id_)) pin.mark_checked_for(id_);
    ref = moved;
    return pin;
}

SegmentWriter::Slot SegmentWriter::slot_of(PageNumber page) {
    if (page >= segment().pages) fail_damaged("a link leads outside its table or index");
    Slot slot{{}, &segment().root};
    for (unsigned level = segment().depth; level-- > 0;) {
        slot.map = own(*slot.ref);
        slot.ref = refs_in(slot.map) + page / pages_per_ref(level) % kRefsPerMapPage;
    }
    return slot;
}

Pin SegmentWriter::modify(PageNumber page) {
    const Slot slot = slot_of(page);
    if (slot.ref->place == 0) fail_damaged("a link leads to a released page");
    return own(*slot.ref);
}

void SegmentWriter::extend_to(PageNumber pages) {
    if (pages > kMaxPages) {
        throw Error(sqlstate::kProgramLimitExceeded, "a table has had 30 TB written to it", {},
                    "VACUUM numbers its pages afresh.");
    }
    for (; pages > pages_per_ref(segment().depth); ++segment().depth) {
        if (segment().root.place == 0) continue;
        PageRef root;
        refs_in(own(root))[0] = segment().root;
        segment().root = root;
    }
    segment().pages = pages;
}

SegmentWriter::NewPage SegmentWriter::allocate() {
    const bool reuses = !segment().is_sparse() && segment().first_released != kNoPage;
    const PageNumber number = reuses ? segment().first_released : segment().pages;
    if (!reuses) extend_to(number + 1);
    const Slot slot = slot_of(number);
    if (slot.ref->place != 0) fail_damaged("a page is both used and released");
    if (reuses) segment().first_released = std::exchange(slot.ref->note, 0);
    return {number, own(*slot.ref)};
}

void SegmentWriter::skip_to(PageNumber page) {
    segment().first_released -= page - segment().pages;
    extend_to(page);
}

/// Frees a page of a sparse segment, and each map page that is left empty.
void SegmentWriter::cut_out(PageRef& top, unsigned depth, PageNumber page) {
    if (top.place == 0) fail_damaged("a page is released twice");
    if (depth > 0) {
        const Pin map = own(top);
        const std::span refs(refs_in(map), kRefsPerMapPage);
        const std::size_t position = page / pages_per_ref(depth - 1) % kRefsPerMapPage;
        cut_out(refs[position], depth - 1, page);
        // Pages mostly go in order, so look ahead first.
        const auto is_used = [](PageRef ref) { return ref.place != 0; };
        if (std::ranges::any_of(refs.subspan(position), is_used) || std::ranges::any_of(refs, is_used))
            return;
    }
    transaction_.free_space().retire(std::exchange(top, {}));
}

void SegmentWriter::release(PageNumber page) {
    if (segment().is_sparse()) {
        if (page >= segment().pages) fail_damaged("a link leads outside its table or index");
        --segment().first_released;
        return cut_out(segment().root, segment().depth, page);
    }
    const Slot slot = slot_of(page);
    if (slot.ref->place == 0) fail_damaged("a page is released twice");
    transaction_.free_space().retire(*slot.ref);
    *slot.ref = {.note = std::exchange(segment().first_released, page)};
}

void SegmentWriter::set_note(PageNumber page, std::uint32_t note) {
    if (reader().locate(page).note != note) slot_of(page).ref->note = note;
}

void SegmentWriter::count_off(std::uint64_t rows) {
    if (rows > segment().rows) fail_damaged("a table has more rows than its count");
    segment().rows -= rows;
}

void SegmentWriter::clear() {
    for_each_page(pool_, segment(), [&](PageRef page) { transaction_.free_space().retire(page); });
    segment() = {.kind = segment().kind};
}

void SegmentWriter::write_blob(ConstBytes bytes) {
    if (bytes.size() + kPageBodyBytes <= segment().pages * kPageBodyBytes) clear();
    segment().bytes = bytes.size();
    for (PageNumber page = 0; !bytes.empty(); ++page) {
        const ConstBytes part = bytes.first(std::min(bytes.size(), kPageBodyBytes));
        bytes = bytes.subspan(part.size());
        const bool exists = page < segment().pages;
        if (exists && std::memcmp(reader().fetch(page).body(), part.data(), part.size()) == 0) continue;
        const Pin pin = exists ? modify(page) : allocate().pin;
        std::memcpy(pin.body(), part.data(), part.size());
    }
}

bool SegmentWriter::reaches(PageRef top, unsigned depth, Place boundary) const {
    if (top.place == 0 || top.place >= boundary || depth == 0) return top.place >= boundary;
    const Pin map = pool_.fetch(top);
    return std::any_of(refs_in(map), refs_in(map) + kRefsPerMapPage,
                       [&](PageRef child) { return reaches(child, depth - 1, boundary); });
}

void SegmentWriter::move_subtree(PageRef& top, unsigned depth, Place boundary, const Interrupt& interrupt) {
    if (!reaches(top, depth, boundary)) return;
    interrupt.check();
    const Pin pin = own(top);
    if (depth == 0) return;
    for (PageRef& child : std::span(refs_in(pin), kRefsPerMapPage))
        move_subtree(child, depth - 1, boundary, interrupt);
}

void SegmentWriter::move_below(Place boundary, const Interrupt& interrupt) {
    move_subtree(segment().root, segment().depth, boundary, interrupt);
}

}  // namespace sortie::engine
