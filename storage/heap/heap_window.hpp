#pragma once

// The pages and long rows behind one batch of a scan.
//
// A run of pages is pinned where the pool has it. The rest is read into a buffer of the window's own,
// with one system call for each stretch of neighbours. So a scan of a table larger than memory works
// in a buffer that stays in the processor's cache, and takes nothing from the pool.

#include <boost/container/static_vector.hpp>

#include "storage/catalog/table.hpp"
#include "storage/heap/heap_page.hpp"
#include "storage/heap/page_layouts.hpp"
#include "storage/heap/wanted_fields.hpp"
#include "storage/pager/snapshot.hpp"

namespace sortie::engine {

class HeapWindow {
public:
    static constexpr std::size_t kLongestRun = 16;
    static constexpr std::size_t kMostPages = 2 * kLongestRun;

    /// `heap` is one of the table's two.
    HeapWindow(const Snapshot& snapshot, const Table& table, SegmentId heap, const WantedFields& wanted,
               Context& context);

    SegmentReader& pages() { return heap_; }
    bool has(PageNumber page) { return heap_.has(page); }

    /// Lets go of every page and long row.
    void clear() {
        pins_.clear();
        pages_.clear();
        clear_long_rows();
    }
    void clear_long_rows() { long_rows_.clear(); }

    /// Clears the window, then loads up to kLongestRun pages as page(0), page(1), ... A missing one is empty.
    void load_run(PageNumber first, std::size_t count);
    /// Whether that brings their rows into the processor's cache too.
    bool caches_runs() const { return caches_runs_; }
    /// Pins one more page, unless the window is full.
    std::optional<HeapPage> add(PageNumber page);
    std::size_t size() const { return pages_.size(); }
    HeapPage page(std::size_t i) const { return pages_[i]; }

    /// Whether every slot holds a row as it is wanted.
    bool is_plain(HeapPage page) const {
        return page.is_plain() && layouts_.is_current(page.layout_number());
    }
    /// The row in a slot that is not deleted. Null for a long or a widened row if the window has enough of
    /// those.
    RowPointer row(HeapPage page, std::size_t slot) {
        if (!layouts_.is_current(page.layout_number())) [[unlikely]]
            return widened_row(page, slot);
        return page.is_stub(slot) ? long_row(page.stub(slot)) : page.row(slot);
    }

private:
    void read_run(std::span<const PageRef> refs, std::size_t position);
    RowPointer long_row(RowStub stub);
    RowPointer widened_row(HeapPage page, std::size_t slot);
    bool has_room_for(std::size_t size);

    const Table& table_;
    PageLayouts layouts_;
    SegmentId id_;
    WantedFields wanted_;
    SegmentReader heap_;
    SegmentReader overflow_;
    bool caches_runs_;
    boost::container::static_vector<Pin, kMostPages> pins_;
    boost::container::static_vector<HeapPage, kMostPages> pages_;
    Array<std::byte> buffer_;
    Array<std::byte> long_rows_;
};

}  // namespace sortie::engine
