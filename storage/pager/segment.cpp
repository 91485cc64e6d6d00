#include "storage/pager/segment.hpp"

namespace sortie::engine {
namespace {

constexpr unsigned kMaxMapDepth = 4;
static_assert(pages_per_ref(kMaxMapDepth) >= kMaxPages);

void visit_subtree(BufferPool& pool, PageRef top, unsigned depth, const std::function<void(PageRef)>& visit) {
    if (top.place == 0) return;
    if (depth > 0) {
        const Pin map = pool.fetch(top);
        for (const PageRef child : std::span(refs_in(map), kRefsPerMapPage))
            visit_subtree(pool, child, depth - 1, visit);
    }
    visit(top);
}

}  // namespace

bool is_well_formed(const Segment& segment) {
    return segment.kind <= SegmentKind::kIndex && segment.depth <= kMaxMapDepth &&
           segment.pages <= kMaxPages && segment.pages <= pages_per_ref(segment.depth) &&
           segment.rows <= segment.pages * kPageBytes;
}

PageRef SegmentReader::locate(PageNumber page) {
    if (page >= segment_.pages) fail_damaged("a link leads outside its table or index");
    if (segment_.depth == 0) return segment_.root;
    if (!map_ || map_number_ != page / kRefsPerMapPage) {
        Pin map = pool_.fetch(segment_.root);
        for (unsigned level = segment_.depth - 1U; level > 0; --level) {
            map = pool_.fetch(refs_in(map)[page / pages_per_ref(level) % kRefsPerMapPage]);
        }
        map_ = std::move(map);
        map_number_ = page / kRefsPerMapPage;
    }
    return refs_in(map_)[page % kRefsPerMapPage];
}

PageRef SegmentReader::require(PageNumber page) {
    const PageRef ref = locate(page);
    if (ref.place == 0) fail_damaged("a link leads to a released page");
    return ref;
}

void for_each_page(BufferPool& pool, const Segment& segment, const std::function<void(PageRef)>& visit) {
    visit_subtree(pool, segment.root, segment.depth, visit);
}

}  // namespace sortie::engine
