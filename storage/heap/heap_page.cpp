#include "storage/heap/heap_page.hpp"

#include <algorithm>
#include <array>

#include "types/numeric_check.hpp"

namespace sortie::engine {
namespace {

void adjust(std::uint16_t& count, std::size_t added, std::size_t removed = 0) {
    count = static_cast<std::uint16_t>(count + added - removed);
}

}  // namespace

void HeapPage::check(const RowLayout& layout) const {
    const auto require_that = [](bool holds) {
        if (!holds) fail_damaged("a page of a table is malformed");
    };
    const std::size_t end = kFirstRow + header().filled;
    require_that(end + slots() * kSlotBytes <= kPageBytes);

    // The end offsets of the Bytes values close the fixed part of a row.
    const std::size_t fixed = layout.fixed_bytes();
    const auto first_bytes =
        std::ranges::find_if(layout.fields(), [](const Field& field) { return field.first_start != 0; });
    const std::size_t first_end = first_bytes == layout.fields().end() ? fixed : first_bytes->offset;

    const bool has_numerics = std::ranges::any_of(
        layout.fields(), [](const Field& field) { return field.type.form() == Form::kNumeric; });

    std::size_t irregular = 0;
    std::size_t live_bytes = 0;
    for (std::size_t i = 0, count = slots(); i < count; ++i) {
        const std::size_t offset = slot(i) & ~std::size_t{kStubFlag};
        std::size_t size = fixed;
        if (is_deleted(i) || is_stub(i)) [[unlikely]] {
            ++irregular;
            if (is_deleted(i)) continue;
            size = sizeof(RowStub);
        } else {
            require_that(offset + fixed <= end &&
                         (!has_numerics || has_well_formed_numerics(layout, page_ + offset)));
            for (std::size_t at = first_end; at < fixed; at += sizeof(std::uint32_t)) {
                const std::size_t previous = std::exchange(size, load<std::uint32_t>(page_ + offset + at));
                require_that(previous <= size);
            }
        }
        require_that(offset >= kFirstRow && offset + size <= end);
        live_bytes += size;
    }
    require_that(irregular == header().irregular && live_bytes + header().garbage == header().filled);
}

std::size_t HeapPage::vacant_slot(std::size_t from) const {
    if (is_plain()) return slots();
    while (from < slots() && !is_deleted(from)) ++from;
    return std::min(from, slots());
}

bool HeapPage::put(std::size_t i, ConstBytes content, bool is_stub, const RowLayout& layout) {
    Header& head = header();
    const bool is_new = i == head.slots;
    const std::size_t needed = content.size() + (is_new ? kSlotBytes : 0);
    if (needed > gap()) {
        if (needed > room()) return false;
        compact(layout);
    }
    const std::size_t offset = kFirstRow + head.filled;
    std::memcpy(page_ + offset, content.data(), content.size());
    slot(i) = static_cast<Slot>(offset | (is_stub ? kStubFlag : 0U));
    adjust(head.filled, content.size());
    adjust(head.slots, is_new);
    adjust(head.irregular, is_stub, !is_new);
    return true;
}

bool HeapPage::overwrite(std::size_t i, ConstBytes row, const RowLayout& layout) {
    if (is_stub(i) || row.size() > size_of(i, layout)) return false;
    adjust(header().garbage, size_of(i, layout), row.size());
    std::memcpy(page_ + slot(i), row.data(), row.size());
    return true;
}

void HeapPage::erase(std::size_t i, const RowLayout& layout) {
    Header& head = header();
    adjust(head.garbage, size_of(i, layout));
    adjust(head.irregular, !is_stub(i));
    slot(i) = 0;
    if (head.garbage == head.filled) head = {};
}

void HeapPage::compact(const RowLayout& layout) {
    std::array<std::byte, kPageBytes> packed;
    std::size_t filled = 0;
    for (std::size_t i = 0; i < slots(); ++i) {
        if (is_deleted(i)) continue;
        const std::size_t size = size_of(i, layout);
        std::memcpy(packed.data() + filled, page_ + (slot(i) & ~kStubFlag), size);
        slot(i) = static_cast<Slot>((kFirstRow + filled) | (slot(i) & kStubFlag));
        filled += size;
    }
    std::memcpy(page_ + kFirstRow, packed.data(), filled);
    header().filled = static_cast<std::uint16_t>(filled);
    header().garbage = 0;
}

}  // namespace sortie::engine
