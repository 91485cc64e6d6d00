#pragma once

#include "storage/buffer/page_loader.hpp"
#include "storage/columns/group_format.hpp"

namespace sortie::engine {

/// Reads any part of one group after another, through the pool. It keeps a few pages pinned.
class GroupBytes {
public:
    GroupBytes(SegmentReader pages, Context& context) : pages_(std::move(pages)), joined_(context) {}

    void open(const GroupRecord& group);

    /// Valid until the next call. Throws XX001 past the group's end.
    const std::byte* view(std::size_t offset, std::size_t size) {
        const bool is_at_hand = offset >= page_begin_ && offset + size <= page_end_;
        return is_at_hand ? page_ + (offset - page_begin_) : view_elsewhere(offset, size);
    }
    template <class T>
    T get(std::size_t offset) {
        return load<T>(view(offset, sizeof(T)));
    }
    void copy(std::size_t offset, std::span<std::byte> into);

    /// Tells the loader of the pages that have these bytes. False if it has no room for them all.
    bool want(std::size_t begin, std::size_t end, PageLoader& loader);

    SegmentReader& pages() { return pages_; }

private:
    struct PinnedPage {
        PageNumber number = kNoPage;
        Pin pin;
    };

    const std::byte* view_elsewhere(std::size_t offset, std::size_t size);
    void turn_to(std::size_t offset);

    SegmentReader pages_;
    PageNumber first_page_ = 0;
    std::size_t size_ = 0;
    /// The first is kept for a group's first page, which is read between any two others.
    std::array<PinnedPage, 4> pinned_;

    /// The page that was used last, and which of the group's bytes it has.
    const std::byte* page_ = nullptr;
    std::size_t page_begin_ = 1;
    std::size_t page_end_ = 0;
    /// For a view that crosses pages.
    Array<std::byte> joined_;
};

}  // namespace sortie::engine
