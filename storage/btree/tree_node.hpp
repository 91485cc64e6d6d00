#pragma once

// A page of a B-tree.
//
//   | stamp | header | slots in key order, growing up ...        ... entries, growing down |
//
// A leaf's entries are index entries. Above the leaves an entry is a separator and a child's page
// number: the child holds what is not below its separator, and the first separator is ignored.

#include <string_view>

#include "storage/pager/segment.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {

/// A view of the page's bytes. A zeroed page is an empty leaf.
class TreeNode {
    struct Header {
        /// 0 for a leaf.
        std::uint16_t level;
        std::uint16_t count;
        /// Bytes taken by entries, erased ones included, and by the erased ones alone.
        std::uint16_t filled;
        std::uint16_t garbage;
    };
    struct Slot {
        std::uint16_t offset;
        std::uint16_t size;
    };
    static constexpr std::size_t kFirstSlot = sizeof(PageStamp) + sizeof(Header);

public:
    /// Far above what 30 TB of the longest entries need.
    static constexpr std::size_t kMaxHeight = 40;
    static constexpr std::size_t kSlotBytes = sizeof(Slot);

    explicit TreeNode(std::byte* page) : page_(page) {}

    std::size_t level() const { return header().level; }
    std::size_t size() const { return header().count; }
    std::string_view entry(std::size_t i) const {
        return {reinterpret_cast<const char*>(page_) + slots()[i].offset, slots()[i].size};
    }
    std::string_view separator(std::size_t i) const {
        return {entry(i).data(), entry(i).size() - sizeof(PageNumber)};
    }
    PageNumber child(std::size_t i) const {
        return load<PageNumber>(page_ + slots()[i].offset + separator(i).size());
    }

    /// In a leaf: the first entry that is not below `key`.
    std::size_t lower_bound(std::string_view key) const;
    /// The same from `from` on, and quicker if the answer is near there.
    std::size_t lower_bound_near(std::size_t from, std::string_view key) const;
    /// Above the leaves: the child under which `key` belongs.
    std::size_t child_for(std::string_view key) const;

    /// Throws XX001 unless every entry lies inside the page.
    void check() const;

    void reset(std::size_t level) { header() = {.level = static_cast<std::uint16_t>(level)}; }
    /// Returns false if there is no room.
    bool insert(std::size_t i, std::string_view entry);
    void erase(std::size_t i);

private:
    Header& header() const { return *reinterpret_cast<Header*>(page_ + sizeof(PageStamp)); }
    Slot* slots() const { return reinterpret_cast<Slot*>(page_ + kFirstSlot); }
    void compact();

    std::byte* page_;
};

/// The node behind a pin, checked unless that has been done since it was read.
inline TreeNode checked_node(const Pin& pin, SegmentId index) {
    const TreeNode node(pin.data());
    if (!pin.is_checked_for(index)) {
        node.check();
        pin.mark_checked_for(index);
    }
    return node;
}

}  // namespace sortie::engine
