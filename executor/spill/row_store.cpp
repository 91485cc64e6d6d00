#include "executor/spill/row_store.hpp"

#include <algorithm>
#include <cstring>

#include "types/batch_size.hpp"

namespace sortie::engine {
namespace {

// Each cursor holds a page, and a window has several cursors for each function.
std::size_t page_bytes_for(std::size_t share) { return std::clamp(share / 64, 2 * kKiB, 64 * kKiB); }

}  // namespace

RowStore::RowStore(std::span<const Type> types, std::size_t share, const Workspace& workspace)
    : workspace_(workspace),
      context_(&workspace.context),
      packer_(types),
      page_rows_(rows_per_batch(types.size())),
      page_bytes_(page_bytes_for(share)),
      allowance_(context_.budget(), share),
      chunks_(&context_, {page_bytes_ / 2, 2 * page_bytes_, std::min(allowance_.cap() / 8, 8 * kMiB)}),
      pages_(context_) {
    writers_.emplace_back(context_, workspace.spill);
}

void RowStore::prepare(std::size_t workers) {
    while (writers_.size() < workers) writers_.emplace_back(context_, workspace_.spill);
    page_bytes_ = page_bytes_for(allowance_.cap() / workers);
}

void RowStore::add(Batch& batch, Selection rows, std::size_t worker, std::size_t morsel) {
    Writer& writer = writers_[worker];
    if (writer.morsel != morsel && writers_.size() > 1) close_page(worker);
    writer.morsel = morsel;
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    for (std::size_t done = 0; done < rows.size();) {
        const std::size_t first = writer.starts.size();
        const std::size_t most = workspace_.settings.force_spill && first < 3 ? 3 : page_rows_;
        writer.starts.resize(std::min(first + rows.size() - done, most));
        const std::span<std::uint32_t> starts = writer.starts.span().subspan(first);
        std::size_t count = 0;
        std::size_t bytes = writer.page.size();
        std::size_t largest = writer.largest_row;
        for (; count < starts.size() && (bytes == 0 || bytes + sizes[done + count] <= page_bytes_); ++count) {
            starts[count] = static_cast<std::uint32_t>(bytes);
            bytes += sizes[done + count];
            largest = std::max<std::size_t>(largest, sizes[done + count]);
        }
        writer.largest_row = largest;
        writer.starts.resize(first + count);
        if (bytes > page_bytes_) writer.page.reserve(bytes + sizeof(std::uint32_t));
        writer.page.resize(bytes);

        std::array<std::byte*, kBatchRows> targets;
        std::byte* const page = writer.page.data();
        for (std::size_t i = 0; i < count; ++i) targets[i] = page + starts[i];
        packer_.pack(batch, rows.subspan(done, count), &sizes[done], targets.data());
        done += count;
        if (done < rows.size()) close_page(worker);
    }
}

void RowStore::close_page(std::size_t worker) {
    Writer& writer = writers_[worker];
    if (writer.starts.empty()) return;
    if (!packer_.layout().is_fixed()) writer.page.append(std::as_bytes(writer.starts.span()));
    const std::size_t bytes = writer.page.size();

    std::unique_lock lock(mutex_);
    // The rest of the share is for the ends of blocks, and the cursors.
    const std::size_t held = held_bytes_ + bytes + pages_.bytes();
    const bool stays =
        allowance_.covers(held + held / 2) && (is_spilled_ || !workspace_.settings.must_spill(size_));
    std::byte* data = stays ? chunks_.allocate_bytes(bytes) : nullptr;
    const std::uint64_t offset = stays ? 0 : writer.area.file().reserve(bytes);
    pages_.push_back({writer.morsel,
                      {size_, size_ + writer.starts.size()},
                      data,
                      offset,
                      static_cast<std::uint32_t>(bytes),
                      static_cast<std::uint32_t>(worker)});
    size_ += writer.starts.size();
    largest_row_ = std::max(largest_row_, std::exchange(writer.largest_row, 0));
    held_bytes_ += stays ? bytes : 0;
    is_spilled_ |= !stays;
    lock.unlock();

    if (stays) {
        std::memcpy(data, writer.page.data(), bytes);
    } else {
        writer.transfer.wait();
        std::swap(writer.page, writer.written);
        writer.transfer.write(writer.area.file(), offset, writer.written.span());
        writer.area.bytes_written += bytes;
    }
    writer.starts.clear();
    writer.page.clear();
    if (bytes <= 2 * page_bytes_) return;
    writer.transfer.wait();
    writer.page.release();
    writer.written.release();
}

void RowStore::finish() {
    for (std::size_t worker = 0; worker < writers_.size(); ++worker) {
        close_page(worker);
        writers_[worker].transfer.wait();
    }
    if (writers_.size() == 1) return;
    std::ranges::sort(pages_, {}, [](const Page& page) { return std::pair(page.morsel, page.rows.begin); });
    for (std::size_t first = 0; Page & page : pages_) {
        page.rows = {first, first + page.rows.size()};
        first = page.rows.end;
    }
}

void RowStore::clear() {
    for (Writer& writer : writers_) writer.area.discard();
    chunks_.reset();
    pages_.clear();
    held_bytes_ = size_ = largest_row_ = 0;
    is_spilled_ = false;
}

void RowStore::report(MemoryReport& report) const {
    report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
    for (const Writer& writer : writers_) report.spilled_bytes += writer.area.bytes_written;
}

RowStore::Cursor::Cursor(const RowStore& store, std::size_t cache_bytes)
    : store_(store),
      width_(store.packer_.layout().is_fixed() ? store.packer_.layout().fixed_bytes() : 0),
      pointers_(store.context_),
      cache_bytes_(cache_bytes) {}

void RowStore::Cursor::forget() {
    rows_ = {};
    for (Cached& cached : cache_) cached.page = SIZE_MAX;
}

void RowStore::Cursor::load(std::size_t position) {
    assert(position < store_.size());
    const Page* page = std::ranges::partition_point(
        store_.pages_, [&](const Page& other) { return other.rows.end <= position; });
    data_ = page->data != nullptr ? page->data : read(static_cast<std::size_t>(page - store_.pages_.data()));
    rows_ = page->rows;
    if (width_ == 0) starts_ = data_ + page->bytes - rows_.size() * sizeof(std::uint32_t);
    is_shown_ = false;
}

const std::byte* RowStore::Cursor::read(std::size_t page) {
    const std::size_t slots = cache_bytes_ / std::max(store_.page_bytes_, store_.largest_row_) + 1;
    while (cache_.size() <= page % slots) cache_.push_back({SIZE_MAX, Array<std::byte>(store_.context_)});
    Cached& cached = cache_[page % slots];
    if (cached.page == page) return cached.bytes.data();

    const Page& wanted = store_.pages_[page];
    if (wanted.bytes > cached.bytes.capacity()) cached.bytes.release();
    cached.bytes.reserve(std::max<std::size_t>(wanted.bytes, store_.page_bytes_));
    cached.bytes.resize(wanted.bytes);
    Writer& writer = store_.writers_[wanted.writer];
    const std::lock_guard lock(writer.reading);
    writer.area.queue().wait(
        writer.area.queue().read(writer.area.file(), wanted.offset, cached.bytes.span()));
    cached.page = page;
    return cached.bytes.data();
}

void RowStore::Cursor::show() {
    pointers_.resize(rows_.size());
    if (width_ > 0) {
        point_at_adjacent(pointers_.span(), data_, width_);
    } else {
        for (std::size_t i = 0; i < rows_.size(); ++i) pointers_[i] = row_in_page(i);
    }
    if (!page_) page_.emplace(store_.packer_.types(), store_.context_);
    store_.packer_.present(pointers_.span(), *page_);
    is_shown_ = true;
}

}  // namespace sortie::engine
