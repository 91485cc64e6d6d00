#include "executor/spill/row_store.hpp"

namespace sortie::engine {
namespace {

// Each cursor holds a page, and a window has several cursors for each function.
std::size_t page_bytes_for(std::size_t share) { return std::clamp(share / 32, 4 * kKiB, 128 * kKiB); }

// The pointer array may be twice its size, and three times while it grows.
constexpr std::size_t kPointerBytes = 3 * sizeof(RowPointer);

}  // namespace

RowStore::RowStore(std::span<const Type> types, std::size_t share, const Workspace& workspace)
    : settings_(workspace.settings),
      context_(&workspace.context),
      allowance_(context_.budget(), share),
      packer_(types),
      page_bytes_(page_bytes_for(allowance_.cap())),
      chunks_(&context_,
              {std::min(page_bytes_, 32 * kKiB), page_bytes_, std::min(allowance_.cap() / 8, 8 * kMiB)}),
      rows_(context_),
      area_(workspace.spill),
      pages_(context_) {}

void RowStore::add(Batch& batch, Selection rows) {
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    for (std::size_t done = 0; done < rows.size();) {
        std::array<std::byte*, kBatchRows> targets;
        std::size_t count = 0;
        for (; done + count < rows.size(); ++count) {
            const std::size_t size = sizes[done + count];
            const std::size_t held = row_bytes_ + size + kPointerBytes * rows_.size();
            if (!allowance_.covers(held + held / 2) && !rows_.empty()) break;
            if (spilled_rows_ == 0 && settings_.must_spill(rows_.size())) break;
            row_bytes_ += size;
            largest_row_ = std::max(largest_row_, size);
            rows_.push_back(targets[count] = chunks_.allocate_bytes(size));
        }
        packer_.pack(batch, rows.subspan(done, count), &sizes[done], targets.data());
        done += count;
        if (done < rows.size()) spill();
    }
}

void RowStore::spill() {
    SpillWriter writer(area_, context_, page_bytes_);
    // Nothing else writes to this file, so the pages follow one another from its start.
    std::uint64_t offset = pages_.empty() ? 0 : pages_.back().extent.offset + pages_.back().extent.bytes;
    for (const RowPointer row : rows_) {
        const std::size_t size = packer_.layout().size_of(row);
        if (pages_.empty() || spilled_rows_ - pages_.back().first_row == kBatchRows ||
            pages_.back().extent.bytes + size > page_bytes_) {
            pages_.push_back({spilled_rows_, {offset, 0}});
        }
        writer.add(row, size);
        pages_.back().extent.bytes += size;
        offset += size;
        ++spilled_rows_;
    }
    writer.finish();
    rows_.clear();
    row_bytes_ = 0;
    chunks_.reset();
}

void RowStore::clear() {
    rows_.clear();
    row_bytes_ = 0;
    chunks_.reset();
    largest_row_ = 0;
    pages_.clear();
    spilled_rows_ = 0;
    area_.discard();
}

void RowStore::report(MemoryReport& report) const {
    report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
    report.spilled_bytes += area_.bytes_written;
}

RowStore::Cursor::Cursor(RowStore& store) : store_(store), bytes_(store.context_), rows_(store.context_) {}

void RowStore::Cursor::load(std::size_t position) {
    if (position >= store_.spilled_rows_) {
        const std::size_t most = rows_per_batch(store_.packer_.types().size());
        const std::size_t start = (position - store_.spilled_rows_) / most * most;
        const auto rest = store_.rows_.span().subspan(start);
        first_ = store_.spilled_rows_ + start;
        return show(rest.first(std::min(rest.size(), most)));
    }
    const Page page = *(std::ranges::upper_bound(store_.pages_, position, {}, &Page::first_row) - 1);
    bytes_.clear();
    bytes_.reserve(std::max<std::size_t>(page.extent.bytes, store_.page_bytes_));
    bytes_.resize(page.extent.bytes);
    IoQueue& queue = store_.area_.queue();
    queue.wait(queue.read(store_.area_.file(), page.extent.offset, bytes_.span()));

    rows_.clear();
    for (RowPointer row = bytes_.begin(); row < bytes_.end(); row += store_.packer_.layout().size_of(row)) {
        rows_.push_back(row);
    }
    first_ = page.first_row;
    show(rows_.span());
}

void RowStore::Cursor::show(std::span<const RowPointer> rows) {
    if (!page_) page_.emplace(store_.packer_.types(), store_.context_);
    store_.packer_.present(rows, *page_);
    size_ = rows.size();
}

}  // namespace sortie::engine
