#include "storage/columns/group_bytes.hpp"

namespace sortie::engine {

void GroupBytes::open(const GroupRecord& group) {
    first_page_ = group.first_page;
    size_ = group.bytes;
    page_begin_ = 1;
    page_end_ = 0;
}

void GroupBytes::turn_to(std::size_t offset) {
    const auto position = static_cast<PageNumber>(offset / kPageBodyBytes);
    PinnedPage& slot = pinned_[position == 0 ? 0 : 1 + position % (pinned_.size() - 1)];
    if (const PageNumber number = first_page_ + position; slot.number != number || !slot.pin)
        slot = {number, pages_.fetch(number)};
    page_ = slot.pin.body();
    page_begin_ = position * kPageBodyBytes;
    page_end_ = std::min(page_begin_ + kPageBodyBytes, size_);
}

const std::byte* GroupBytes::view_elsewhere(std::size_t offset, std::size_t size) {
    require_sound_group(offset + size <= size_ && size <= 2 * kMostVectorBytes);
    if (size == 0) return reinterpret_cast<const std::byte*>(this);  // anything but null
    if (offset % kPageBodyBytes + size <= kPageBodyBytes) {
        turn_to(offset);
        return page_ + (offset - page_begin_);
    }
    joined_.clear();
    joined_.resize(size);
    copy(offset, joined_.span());
    return joined_.data();
}

bool GroupBytes::want(std::size_t begin, std::size_t end, PageLoader& loader) {
    for (std::size_t page = begin / kPageBodyBytes; page * kPageBodyBytes < std::min(end, size_); ++page) {
        if (!loader.want(pages_.locate(first_page_ + static_cast<PageNumber>(page)))) return false;
    }
    return true;
}

void GroupBytes::copy(std::size_t offset, std::span<std::byte> into) {
    require_sound_group(offset + into.size() <= size_);
    while (!into.empty()) {
        turn_to(offset);
        const std::size_t count = std::min(into.size(), page_end_ - offset);
        std::memcpy(into.data(), page_ + (offset - page_begin_), count);
        into = into.subspan(count);
        offset += count;
    }
}

}  // namespace sortie::engine
