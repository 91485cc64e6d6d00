#include "storage/heap/heap_scan.hpp"

#include "storage/heap/heap_window.hpp"

namespace sortie::engine {

HeapCursor::HeapCursor(const Snapshot& snapshot, const Table& table, const WantedFields& wanted)
    : snapshot_(snapshot), table_(table), wanted_(wanted) {}

double HeapCursor::progress() const {
    const double pages = snapshot_.segments[table_.heap].pages;
    return pages == 0
               ? 1
               : std::min(static_cast<double>(next_page_.load(std::memory_order_relaxed)) / pages, 1.0);
}

struct HeapScan::State {
    State(HeapCursor& shared, Context& context, bool wants_ids, bool reads_rows)
        : cursor(shared),
          heap(shared.snapshot_.segments[shared.table_.heap]),
          window(shared.snapshot_, shared.table_, shared.wanted_, context, reads_rows),
          rows(context, std::clamp<std::size_t>(heap.rows, 1, kBatchRows)),
          ids(context, wants_ids ? rows.size() : 0),
          // As many pages as should just fit one batch.
          run_pages(std::clamp<std::size_t>(kBatchRows * 31 / 32 * heap.pages / (heap.rows + 1), 1,
                                            HeapWindow::kLongestRun)) {}

    bool load_next_run() {
        const std::uint64_t first = cursor.next_page_.fetch_add(run_pages, std::memory_order_relaxed);
        window.clear();
        position = 0;
        if (first >= heap.pages) return false;
        first_page = static_cast<PageNumber>(first);
        window.load_run(first_page, std::min<std::size_t>(run_pages, heap.pages - first));
        return true;
    }

    /// Adds rows from the current page. Returns false if the batch filled up before the page ended.
    bool take_rows() {
        const HeapPage page = window.page(position);
        const PageNumber number = first_page + static_cast<PageNumber>(position);
        if (page.is_plain()) {
            const std::size_t taken = std::min(page.slots() - slot, rows.size() - count);
            RowPointer* out = rows.data() + count;
            for (std::size_t i = 0, from = slot; i < taken; ++i) out[i] = page.row(from + i);
            for (std::size_t i = 0; i < taken && !ids.empty(); ++i) ids[count + i] = row_id(number, slot + i);
            count += taken;
            slot += taken;
        }
        for (; slot < page.slots(); ++slot) {
            if (page.is_deleted(slot)) continue;
            if (count == rows.size() || (rows[count] = window.row(page, slot)) == nullptr) return false;
            if (!ids.empty()) ids[count] = row_id(number, slot);
            ++count;
        }
        return true;
    }

    HeapCursor& cursor;
    const Segment& heap;
    HeapWindow window;
    Array<RowPointer> rows;
    Array<RowId> ids;
    std::size_t run_pages;
    PageNumber first_page = 0;
    /// The next row to yield: a page of the window, and a slot in it.
    std::size_t position = 0;
    std::size_t slot = 0;
    std::size_t count = 0;
};

HeapScan::HeapScan(HeapCursor& cursor, Context& context, bool with_ids, bool reads_rows)
    : state_(std::make_unique<State>(cursor, context, with_ids, reads_rows)) {}

HeapScan::~HeapScan() = default;

ScannedRows HeapScan::next() {
    State& scan = *state_;
    scan.count = 0;
    scan.window.clear_long_rows();
    while (scan.count == 0 && (scan.position < scan.window.size() || scan.load_next_run())) {
        for (; scan.position < scan.window.size() && scan.take_rows(); ++scan.position) scan.slot = 0;
    }
    return {{scan.rows.data(), scan.count},
            {scan.ids.data(), scan.ids.empty() ? 0 : scan.count},
            scan.window.caches_runs()};
}

}  // namespace sortie::engine
