#pragma once

// Adding a column changes no page. Each remembers the layout that it was written under, which is some of the
// table's first columns, and its rows are widened as they are read. New rows go only to pages of the current
// layout.

#include <memory>

#include "storage/catalog/table.hpp"
#include "storage/heap/heap_page.hpp"

namespace sortie::engine {

/// A heap page's note is its layout's number above the room that it offers.
inline std::uint32_t heap_note(std::size_t layout_number, std::size_t room) {
    return static_cast<std::uint32_t>(layout_number << 16 | room);
}
inline std::uint16_t layout_number_of(PageRef page) { return static_cast<std::uint16_t>(page.note >> 16); }

/// By how much a row of the table's first layout has grown.
std::size_t bytes_added_to(const Table& table);

/// Reads the pages of a table's heaps, whichever layout each was written under. For one thread.
class PageLayouts {
public:
    explicit PageLayouts(const Table& table) : table_(table) {}

    bool is_current(std::uint16_t number) const { return number == table_.added_columns; }
    std::uint16_t current() const { return table_.added_columns; }
    /// Valid until it is asked for another that is not current.
    const RowLayout& operator[](std::uint16_t number) {
        return is_current(number) ? table_.layout : earlier(number);
    }

    /// The page behind a pin, checked unless that has been done since it was read.
    HeapPage checked_page(const Pin& pin, SegmentId heap, PageRef ref) {
        const HeapPage page(pin.data(), layout_number_of(ref));
        if (!pin.is_checked_for(heap)) {
            page.check((*this)[page.layout_number()]);
            pin.mark_checked_for(heap);
        }
        return page;
    }

    /// How much longer widen() makes a row.
    std::size_t growth_since(std::uint16_t number);
    /// Appends the row in the current layout.
    void widen(std::uint16_t number, RowPointer row, Array<std::byte>& out);

private:
    const RowLayout& earlier(std::uint16_t number);

    const Table& table_;
    std::unique_ptr<RowLayout> earlier_;
    std::uint16_t earlier_number_ = 0;
    std::size_t growth_ = 0;
};

}  // namespace sortie::engine
