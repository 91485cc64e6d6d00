#pragma once

// A page of rows.
//
//   | stamp | header | rows, growing up ...        ... slots, growing down |
//
// Rows lie in the order they came, so a scan reads memory forwards. A slot is a row's offset: 0 for
// a deleted row, or with the top bit set for a stub that stands for a row too long for a page.

#include "memory/prefetch.hpp"
#include "storage/pager/segment.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {

/// A page number above a slot number. It names a row until the row is deleted or has to move, and goes
/// on doing so when the page is sealed into a column group.
using RowId = std::int64_t;
inline RowId row_id(PageNumber page, std::size_t slot) {
    return RowId{page} << 16 | static_cast<RowId>(slot);
}
inline PageNumber page_of(RowId id) { return static_cast<PageNumber>(id >> 16); }
inline std::size_t slot_of(RowId id) { return static_cast<std::size_t>(id & 0xFFFF); }

/// Where a long row is, in the table's overflow segment.
struct RowStub {
    PageNumber first_page;
    std::uint32_t bytes;
};

/// A view of the page's bytes.
class HeapPage {
    struct Header {
        std::uint16_t slots;
        /// How many slots are deleted rows or stubs.
        std::uint16_t irregular;
        /// Bytes taken by rows, deleted ones included, and by the deleted ones alone.
        std::uint16_t filled;
        std::uint16_t garbage;
    };
    using Slot = std::uint16_t;
    static constexpr Slot kStubFlag = 0x8000;
    static constexpr std::size_t kFirstRow = sizeof(PageStamp) + sizeof(Header);

public:
    static constexpr std::size_t kSlotBytes = sizeof(Slot);
    static constexpr std::size_t kLongestRow = kPageBytes - kFirstRow - kSlotBytes;

    explicit HeapPage(std::byte* page, std::uint16_t layout_number = 0)
        : page_(page), layout_number_(layout_number) {}

    /// See PageLayouts.
    std::uint16_t layout_number() const { return layout_number_; }

    std::size_t slots() const { return header().slots; }
    /// Whether every slot is a row.
    bool is_plain() const { return header().irregular == 0; }
    bool is_deleted(std::size_t i) const { return slot(i) == 0; }
    bool is_stub(std::size_t i) const { return (slot(i) & kStubFlag) != 0; }
    RowPointer row(std::size_t i) const { return page_ + slot(i); }
    RowStub stub(std::size_t i) const { return load<RowStub>(page_ + (slot(i) & ~kStubFlag)); }
    /// Throws XX001 unless there is a row or a stub in this slot.
    void require(std::size_t i) const {
        if (i >= slots() || is_deleted(i)) fail_damaged("an index entry leads to no row");
    }

    /// Starts loading what a scan reads first.
    void prefetch() const {
        constexpr std::size_t kSlotLines = 3;
        engine::prefetch(page_);
        for (std::size_t line = 1; line <= kSlotLines; ++line)
            engine::prefetch(page_ + kPageBytes - line * kCacheLineBytes);
    }

    /// Throws XX001 unless every slot and every offset in a row stays where it should.
    void check(const RowLayout& layout) const;

    /// By rows and stubs that are not deleted.
    std::size_t used_bytes() const { return std::size_t{header().filled} - header().garbage; }
    /// Free bytes, counting those of deleted rows.
    std::size_t room() const { return gap() + header().garbage; }
    /// The first slot from `from` on that is deleted, or slots().
    std::size_t vacant_slot(std::size_t from) const;
    /// Fills a vacant slot with a row or a stub, if there is room.
    bool put(std::size_t i, ConstBytes content, bool is_stub, const RowLayout& layout);
    /// Replaces a row with one that is no longer, or returns false.
    bool overwrite(std::size_t i, ConstBytes row, const RowLayout& layout);
    void erase(std::size_t i, const RowLayout& layout);

private:
    Header& header() const { return *reinterpret_cast<Header*>(page_ + sizeof(PageStamp)); }
    Slot& slot(std::size_t i) const {
        return reinterpret_cast<Slot*>(page_ + kPageBytes)[-1 - static_cast<std::ptrdiff_t>(i)];
    }
    std::size_t gap() const { return kPageBytes - kFirstRow - header().filled - slots() * kSlotBytes; }
    std::size_t size_of(std::size_t i, const RowLayout& layout) const {
        return is_stub(i) ? sizeof(RowStub) : layout.size_of(row(i));
    }
    void compact(const RowLayout& layout);

    std::byte* page_;
    std::uint16_t layout_number_;
};

}  // namespace sortie::engine
