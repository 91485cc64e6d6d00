#include "storage/btree/tree_node.hpp"

#include <array>

#include "storage/btree/index_key.hpp"

namespace sortie::engine {
namespace {

/// The first position in [low, high) at which `is_before` is false.
template <class IsBefore>
std::size_t first_not_before(std::size_t low, std::size_t high, IsBefore is_before) {
    while (low < high) {
        const std::size_t middle = (low + high) / 2;
        if (is_before(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

}  // namespace

// A leaf is rarely in the processor's cache, and a plain binary search would wait for one miss after
// another. This one looks first at every sixteenth entry, and asks for what it may read before it does.
std::size_t TreeNode::lower_bound(std::string_view key) const {
    constexpr std::size_t kStride = 16;
    const auto prefetch = [&](std::size_t i) { __builtin_prefetch(page_ + slots()[i].offset); };
    for (std::size_t i = kStride - 1; i < size(); i += kStride) prefetch(i);
    const std::size_t low = kStride * first_not_before(0, size() / kStride, [&](std::size_t i) {
                                return entry(i * kStride + kStride - 1) < key;
                            });
    const std::size_t high = std::min(low + kStride - 1, size());
    for (std::size_t i = low; i < high; ++i) prefetch(i);
    return first_not_before(low, high, [&](std::size_t i) { return entry(i) < key; });
}

std::size_t TreeNode::lower_bound_near(std::size_t from, std::string_view key) const {
    std::size_t step = 1;
    for (; from + step <= size() && entry(from + step - 1) < key; step *= 2) from += step;
    return first_not_before(from, std::min(from + step - 1, size()),
                            [&](std::size_t i) { return entry(i) < key; });
}

std::size_t TreeNode::child_for(std::string_view key) const {
    return first_not_before(1, size(), [&](std::size_t i) { return separator(i) <= key; }) - 1;
}

void TreeNode::check() const {
    const Header head = header();
    const std::size_t shortest = head.level == 0 ? kRowIdBytes + 1 : sizeof(PageNumber);
    const std::size_t longest = kMaxIndexEntryBytes + (head.level == 0 ? 0 : sizeof(PageNumber));
    bool sound = head.level < kMaxHeight && head.count > 0 &&
                 kFirstSlot + head.count * kSlotBytes + head.filled <= kPageBytes;
    std::size_t live_bytes = 0;
    for (std::size_t i = 0; sound && i < head.count; ++i) {
        const Slot slot = slots()[i];
        sound = slot.size >= shortest && slot.size <= longest && slot.offset >= kPageBytes - head.filled &&
                std::size_t{slot.offset} + slot.size <= kPageBytes;
        live_bytes += slot.size;
    }
    if (!sound || live_bytes + head.garbage != head.filled) fail_damaged("a page of an index is malformed");
}

bool TreeNode::insert(std::size_t i, std::string_view entry) {
    Header& head = header();
    const std::size_t needed = kFirstSlot + (head.count + 1U) * kSlotBytes + head.filled + entry.size();
    if (needed > kPageBytes) {
        if (needed - head.garbage > kPageBytes) return false;
        compact();
    }
    head.filled = static_cast<std::uint16_t>(head.filled + entry.size());
    std::memcpy(page_ + kPageBytes - head.filled, entry.data(), entry.size());
    if (i < head.count) std::memmove(slots() + i + 1, slots() + i, (head.count - i) * kSlotBytes);
    slots()[i] = {static_cast<std::uint16_t>(kPageBytes - head.filled),
                  static_cast<std::uint16_t>(entry.size())};
    ++head.count;
    return true;
}

void TreeNode::erase(std::size_t i) {
    Header& head = header();
    head.garbage = static_cast<std::uint16_t>(head.garbage + slots()[i].size);
    std::memmove(slots() + i, slots() + i + 1, (--head.count - i) * kSlotBytes);
}

void TreeNode::compact() {
    alignas(PageStamp) std::array<std::byte, kPageBytes> copy;
    std::memcpy(copy.data(), page_, kPageBytes);
    const TreeNode old(copy.data());
    reset(old.level());
    for (std::size_t i = 0; i < old.size(); ++i) insert(i, old.entry(i));
}

}  // namespace sortie::engine
