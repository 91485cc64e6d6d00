#include "storage/heap/heap_window.hpp"

#include "storage/heap/overflow.hpp"

namespace sortie::engine {
namespace {

// With rows up to this size, reading a whole page in order is quicker than picking a line from each row.
constexpr std::size_t kLongestStreamedRow = 3 * kCacheLineBytes;

bool is_worth_streaming(const Segment& heap) {
    const std::size_t bytes = heap.pages_in_use() * kPageBytes;
    return bytes > kCachedBytes && bytes <= heap.rows * kLongestStreamedRow;
}

HeapPage empty_page() {
    alignas(PageStamp) static std::array<std::byte, kPageBytes> zeros;
    return HeapPage(zeros.data());
}

}  // namespace

HeapWindow::HeapWindow(const Snapshot& snapshot, const Table& table, SegmentId heap,
                       const WantedFields& wanted, Context& context)
    : table_(table),
      layouts_(table),
      id_(heap),
      wanted_(wanted),
      heap_(snapshot.reader(heap)),
      overflow_(snapshot.reader(table.overflow)),
      caches_runs_(!wanted.is_empty() && is_worth_streaming(heap_.segment())),
      buffer_(context),
      long_rows_(context) {}

void HeapWindow::load_run(PageNumber first, std::size_t count) {
    clear();
    std::array<PageRef, kLongestRun> refs;
    for (PageNumber i = 0; i < count; ++i) {
        refs[i] = heap_.locate(first + i);
        pins_.push_back(refs[i].place == 0 ? Pin() : heap_.pool().find(refs[i].place));
        if (pins_[i] && !caches_runs_) HeapPage(pins_[i].data()).prefetch();
    }
    for (std::size_t i = 0; i < count; i = pages_.size()) {
        if (refs[i].place == 0) {
            pages_.push_back(empty_page());
            continue;
        }
        if (pins_[i]) {
            if (caches_runs_) read_into_cache(pins_[i].data(), kPageBytes);
            pages_.push_back(layouts_.checked_page(pins_[i], id_, refs[i]));
            continue;
        }
        std::size_t stop = i + 1;
        while (stop < count && !pins_[stop] && refs[stop].place == refs[stop - 1].place + 1) ++stop;
        read_run(std::span(refs).subspan(i, stop - i), i);
    }
}

void HeapWindow::read_run(std::span<const PageRef> refs, std::size_t position) {
    if (buffer_.empty())
        buffer_.resize(std::min<std::size_t>(kLongestRun, heap_.segment().pages) * kPageBytes);
    std::byte* page = buffer_.data() + position * kPageBytes;
    heap_.pool().file().read(refs, page);
    for (const PageRef& ref : refs) {
        pages_.emplace_back(page, layout_number_of(ref)).check(layouts_[layout_number_of(ref)]);
        heap_.pool().offer(ref.place, page, id_, heap_.segment().pages_in_use());
        page += kPageBytes;
    }
}

std::optional<HeapPage> HeapWindow::add(PageNumber page) {
    if (pins_.size() == kMostPages) return {};
    const PageRef ref = heap_.require(page);
    pins_.push_back(heap_.pool().fetch(ref));
    return pages_.emplace_back(layouts_.checked_page(pins_.back(), id_, ref));
}

bool HeapWindow::has_room_for(std::size_t size) {
    constexpr std::size_t kBatchBytes = kLongestRun * kPageBytes;
    // Only an empty buffer may grow, because growing moves the rows that were handed out.
    if (!long_rows_.empty()) return long_rows_.size() + size <= kBatchBytes;
    long_rows_.reserve(std::max(size, kBatchBytes));
    return true;
}

RowPointer HeapWindow::long_row(RowStub stub) {
    const std::size_t size = wanted_size(overflow_, stub, table_.layout, wanted_);
    if (!has_room_for(size)) return nullptr;
    read_long_row(overflow_, stub, table_.layout, wanted_, size, long_rows_);
    return long_rows_.end() - size;
}

RowPointer HeapWindow::widened_row(HeapPage page, std::size_t slot) {
    const std::uint16_t number = page.layout_number();
    const RowLayout& layout = layouts_[number];
    Array<std::byte> long_row(long_rows_.context());
    const std::size_t size = page.is_stub(slot) ? wanted_size(overflow_, page.stub(slot), layout, wanted_)
                                                : layout.size_of(page.row(slot));
    if (!has_room_for(size + layouts_.growth_since(number))) return nullptr;
    if (page.is_stub(slot)) read_long_row(overflow_, page.stub(slot), layout, wanted_, size, long_row);
    const std::size_t start = long_rows_.size();
    layouts_.widen(number, page.is_stub(slot) ? long_row.data() : page.row(slot), long_rows_);
    return long_rows_.data() + start;
}

}  // namespace sortie::engine
