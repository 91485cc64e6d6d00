#include "storage/pager/segment.hpp"

namespace sortie::engine {
namespace {

constexpr unsigned kMaxMapDepth = 4;
static_assert(pages_per_ref(kMaxMapDepth) >= kMaxPages);

/// A walk from 0 misses nothing that a reader would follow, even if a damaged file gives it epoch 0.
bool is_written_since(PageRef page, Epoch since) {
    return page.place != 0 && (since == 0 || page.epoch > since);
}

void visit_subtree(BufferPool& pool, PageRef top, unsigned depth, const std::function<void(PageRef)>& visit,
                   Epoch since) {
    if (depth > 0) {
        const Pin map = pool.fetch(top);
        for (const PageRef child : std::span(refs_in(map), kRefsPerMapPage)) {
            if (is_written_since(child, since)) visit_subtree(pool, child, depth - 1, visit, since);
        }
    }
    visit(top);
}

}  // namespace

bool is_well_formed(const Segment& segment) {
    constexpr std::uint64_t kMostRows = std::uint64_t{1} << 48;  // row ids have so many bits
    const bool is_list = segment.kind == SegmentKind::kGroups;
    return segment.kind <= SegmentKind::kSequence && segment.depth <= kMaxMapDepth &&
           segment.pages <= kMaxPages && segment.pages <= pages_per_ref(segment.depth) &&
           (!segment.is_sparse() || kNoPage - segment.first_released <= segment.pages) &&
           (is_list ? segment.anchor : segment.rows) <= segment.pages * kPageBytes &&
           segment.rows < kMostRows;
}

std::uint64_t SegmentReader::load_map_of(PageNumber page) {
    if (map_ && map_number_ == page / kRefsPerMapPage) return 0;
    Pin map;
    for (unsigned level = segment_.depth; level > 0; --level) {
        const PageRef ref = map ? refs_in(map)[page / pages_per_ref(level) % kRefsPerMapPage] : segment_.root;
        if (ref.place == 0) return pages_per_ref(level);
        map = pool_.fetch(ref);
    }
    map_ = std::move(map);
    map_number_ = page / kRefsPerMapPage;
    return 0;
}

PageRef SegmentReader::locate(PageNumber page) {
    if (page >= segment_.pages) fail_damaged("a link leads outside its table or index");
    if (segment_.depth == 0) return segment_.root;
    return load_map_of(page) == 0 ? refs_in(map_)[page % kRefsPerMapPage] : PageRef{};
}

PageNumber SegmentReader::next_used(PageNumber page) {
    for (std::uint64_t next = page; next < segment_.pages;) {
        page = static_cast<PageNumber>(next);
        const std::uint64_t gap = segment_.depth == 0 ? 0 : load_map_of(page);
        if (gap == 0 && locate(page).place != 0) return page;
        next += gap == 0 ? 1 : gap - next % gap;
    }
    return segment_.pages;
}

PageRef SegmentReader::require(PageNumber page) {
    const PageRef ref = locate(page);
    if (ref.place == 0) fail_damaged("a link leads to a released page");
    return ref;
}

void for_each_page(BufferPool& pool, const Segment& segment, const std::function<void(PageRef)>& visit,
                   Epoch since) {
    if (is_written_since(segment.root, since)) visit_subtree(pool, segment.root, segment.depth, visit, since);
}

}  // namespace sortie::engine
