#include "storage/heap/heap_scan.hpp"

#include "storage/heap/heap_window.hpp"

namespace sortie::engine {

std::size_t pages_per_batch(const Segment& heap) {
    return std::clamp<std::size_t>(kBatchRows * 31 / 32 * heap.pages_in_use() / (heap.rows + 1), 1,
                                   HeapWindow::kLongestRun);
}

struct HeapScan::State {
    State(const Snapshot& snapshot, const Table& table, Context& context, bool wants_ids,
          const WantedFields& wanted)
        : heap(snapshot.segments[table.heap]),
          window(snapshot, table, table.heap, wanted, context),
          rows(context, std::clamp<std::size_t>(heap.rows, 1, kBatchRows)),
          ids(context, wants_ids ? rows.size() : 0),
          run_pages(pages_per_batch(heap)) {}

    bool load_next_run() {
        window.clear();
        position = 0;
        if (next_page >= end_page) return false;
        first_page = static_cast<PageNumber>(next_page);
        next_page = std::min(next_page + run_pages, end_page);
        window.load_run(first_page, next_page - first_page);
        return true;
    }

    /// Adds rows from the current page. Returns false if the batch filled up before the page ended.
    bool take_rows() {
        const HeapPage page = window.page(position);
        const PageNumber number = first_page + static_cast<PageNumber>(position);
        if (window.is_plain(page)) {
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

    const Segment& heap;
    HeapWindow window;
    Array<RowPointer> rows;
    Array<RowId> ids;
    std::size_t run_pages;
    std::uint64_t next_page = 0;
    std::uint64_t end_page = 0;
    /// Of the window.
    PageNumber first_page = 0;
    /// The next row to yield: a page of the window, and a slot in it.
    std::size_t position = 0;
    std::size_t slot = 0;
    std::size_t count = 0;
};

HeapScan::HeapScan(const Snapshot& snapshot, const Table& table, Context& context, bool with_ids,
                   const WantedFields& wanted)
    : state_(std::make_unique<State>(snapshot, table, context, with_ids, wanted)) {}

HeapScan::~HeapScan() = default;

void HeapScan::seek(std::uint64_t first_page, std::uint64_t end_page) {
    state_->next_page = first_page;
    state_->end_page = std::min<std::uint64_t>(end_page, state_->heap.pages);
}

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
