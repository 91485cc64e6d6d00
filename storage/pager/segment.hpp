#pragma once

// A segment is an array of pages, numbered from 0, that belongs to one heap, index or description.
//
// A changed page moves to a new place in the file, but keeps its number, so row ids and the links
// of a B-tree stay valid. A tree of map pages, each a plain array of PageRefs, leads from number to
// place. A segment of one page needs none.
//
// A heap and a table's column pages are *sparse*: they give no number out twice, so the order of their
// numbers is that of time. A map page goes with the last page below it.

#include <functional>

#include "storage/buffer/buffer_pool.hpp"

namespace sortie::engine {

/// A page's position in its segment.
using PageNumber = std::uint32_t;
inline constexpr PageNumber kNoPage = ~PageNumber{0};
/// About 30 TB. Keeps the first byte of a row id below 0xFF, which index ranges rely on.
inline constexpr PageNumber kMaxPages = 0xF0000000;

inline constexpr std::size_t kPageBodyBytes = kPageBytes - sizeof(PageStamp);
inline constexpr std::size_t kRefsPerMapPage = kPageBodyBytes / sizeof(PageRef);

/// The numbers are part of the file format.
enum class SegmentKind : std::uint16_t {
    kUnused = 0,
    kDirectory = 1,
    kTable = 2,
    kView = 3,
    kHeap = 4,
    kOverflow = 5,
    kIndex = 6,
    kGroups = 7,
    kColumns = 8,
    kCollation = 9,
    kSequence = 10,
};

/// As it lies in the file's directory.
struct Segment {
    PageRef root;
    SegmentKind kind = SegmentKind::kUnused;
    /// How many levels of map pages there are.
    std::uint16_t depth = 0;
    PageNumber pages = 0;
    /// Released page numbers form a list through the notes of their PageRefs. A sparse segment has no list,
    /// and counts down here instead.
    PageNumber first_released = kNoPage;
    /// An index's root; the heap page where the next row should try to go; how many groups a list has; for
    /// column pages, the heap page from which sealing goes on; whether a sequence's value is used.
    PageNumber anchor = 0;
    /// The rows of a heap or of all groups, and their size or that of a description.
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
    /// How many rows were written since the table's statistics were; a sequence's value.
    std::uint64_t changes = 0;

    bool is_sparse() const { return kind == SegmentKind::kHeap || kind == SegmentKind::kColumns; }
    /// Of a sparse segment.
    PageNumber pages_in_use() const { return pages - (kNoPage - first_released); }
};
static_assert(std::has_unique_object_representations_v<Segment> && sizeof(Segment) == 56);

/// Whether the numbers that came from a file are safe to follow.
bool is_well_formed(const Segment& segment);

/// How many pages lie under one entry of a map page that is `level` levels above the lowest.
constexpr std::uint64_t pages_per_ref(unsigned level) {
    return level == 0 ? 1 : kRefsPerMapPage * pages_per_ref(level - 1);
}

inline PageRef* refs_in(const Pin& map_page) { return reinterpret_cast<PageRef*>(map_page.body()); }

/// Finds the pages of a segment that does not change meanwhile. Keeps its last map page pinned.
class SegmentReader {
public:
    SegmentReader(BufferPool& pool, const Segment& segment) : pool_(pool), segment_(segment) {}

    /// Its place is 0 if the number was released.
    PageRef locate(PageNumber page);
    /// As locate(), but there must be a page.
    PageRef require(PageNumber page);
    Pin fetch(PageNumber page) { return pool_.fetch(require(page)); }
    bool has(PageNumber page) { return page < segment_.pages && locate(page).place != 0; }
    /// The first number from `page` on that has a page, or else segment().pages.
    PageNumber next_used(PageNumber page);

    BufferPool& pool() const { return pool_; }
    const Segment& segment() const { return segment_; }

private:
    /// Pins the lowest map page above `page`. If there is none, returns how many numbers share the gap.
    std::uint64_t load_map_of(PageNumber page);

    BufferPool& pool_;
    const Segment& segment_;
    Pin map_;
    std::size_t map_number_ = 0;
};

/// Visits every page that a segment takes up in the file, a map page after those below it. `since`, a
/// commit's epoch, leaves out the pages which that commit already had.
void for_each_page(BufferPool& pool, const Segment& segment, const std::function<void(PageRef)>& visit,
                   Epoch since = 0);

}  // namespace sortie::engine
