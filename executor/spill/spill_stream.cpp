#include "executor/spill/spill_stream.hpp"

#include "memory/prefetch.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kWriteRowsAhead = 48;          // sorted rows lie scattered; this hides the misses
constexpr std::size_t kSmallestRelease = 16 * kKiB;  // less is not worth a system call

}  // namespace

void SpilledRows::release() const {
    for (const Extent extent : extents) {
        if (extent.bytes >= kSmallestRelease) file->release(extent.offset, extent.bytes);
    }
}

void SpillWriter::add(std::span<const RowPointer> rows, const RowLayout& layout) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t size = layout.size_of(rows[i]);
        if (i + kWriteRowsAhead < rows.size()) prefetch(rows[i + kWriteRowsAhead], size);
        add(rows[i], size);
    }
}

void SpillWriter::add_across_buffers(std::span<const std::byte> row) {
    while (!row.empty()) {
        if (used_ == ours_.size()) flush();
        const std::size_t part = std::min(row.size(), ours_.size() - used_);
        std::memcpy(ours_.data() + used_, row.data(), part);
        used_ += part;
        row = row.subspan(part);
    }
}

void SpillWriter::flush() {
    const std::size_t bytes = std::exchange(used_, 0);
    const std::uint64_t offset = written_.file->reserve(bytes);
    if (written_.extents.empty()) written_.extents.push_back({offset, 0});
    assert(offset == written_.extents[0].offset + written_.bytes);
    written_.extents[0].bytes = written_.bytes += bytes;
    area_.bytes_written += bytes;

    transfer_.wait();
    std::swap(ours_, kernels_);
    transfer_.write(*written_.file, offset, kernels_.span().first(bytes));
}

SpilledRows SpillWriter::finish() {
    if (used_ > 0) flush();
    transfer_.wait();
    return std::move(written_);
}

SpillReader::SpillReader(const RowLayout& layout, IoQueue& queue, std::span<std::byte> buffers,
                         std::span<RowPointer> window, Context& context)
    : layout_(layout),
      incoming_(buffers.first(buffers.size() / kBuffers)),
      transfer_(queue),
      held_(buffers.subspan(incoming_.size())),
      enlarged_(context),
      window_(window) {}

void SpillReader::start(const SpilledRows& rows) {
    assert(unparsed_rows_ == 0 && consumed_ == window_size_);
    source_ = &rows;
    unparsed_rows_ = rows.rows;
    extent_ = 0;
    read_ahead();
}

void SpillReader::read_ahead() {
    incoming_bytes_ = 0;
    if (extent_ == source_->extents.size()) return;
    const SpilledRows::Extent extent = source_->extents[extent_];
    incoming_bytes_ = std::min(incoming_.size(), extent.bytes - extent_bytes_read_);
    transfer_.read(*source_->file, extent.offset + extent_bytes_read_, incoming_.first(incoming_bytes_));
    extent_bytes_read_ += incoming_bytes_;
    if (extent_bytes_read_ < extent.bytes) return;
    ++extent_;
    extent_bytes_read_ = 0;
}

/// Moves what is still wanted to the front, and the kernel's bytes behind it, if they fit or must.
void SpillReader::take_in() {
    const std::byte* first = window_size_ > 0 ? window_[0] : unparsed_.data();
    const auto kept = static_cast<std::size_t>(unparsed_.data() + unparsed_.size() - first);
    Array<std::byte> larger(enlarged_.context());
    if (kept + incoming_bytes_ > held_.size()) {
        if (window_size_ > 0) return;
        // One row has filled the buffer, and it may not yet have said how long it is.
        const std::size_t row_bytes =
            kept < layout_.fixed_bytes() ? layout_.fixed_bytes() : layout_.size_of(first);
        larger.resize(row_bytes + incoming_.size());
        held_ = larger.span();
    }

    if (kept > 0 && first != held_.data()) std::memmove(held_.data(), first, kept);
    for (RowPointer& row : window_.first(window_size_)) row = held_.data() + (row - first);
    if (!larger.empty()) enlarged_ = std::move(larger);

    transfer_.wait();
    std::memcpy(held_.data() + kept, incoming_.data(), incoming_bytes_);
    unparsed_ = held_.first(kept + incoming_bytes_).subspan(kept - unparsed_.size());
    read_ahead();
}

void SpillReader::parse() {
    const std::size_t fixed_bytes = layout_.fixed_bytes();
    std::span<const std::byte> rest = unparsed_;
    std::size_t count = window_size_;
    if (layout_.is_fixed()) {
        const std::span<RowPointer> rows =
            window_.subspan(count, std::min(window_.size() - count, rest.size() / fixed_bytes));
        point_at_adjacent(rows, rest.data(), fixed_bytes);
        count += rows.size();
        rest = rest.subspan(rows.size() * fixed_bytes);
    }
    while (count < window_.size() && rest.size() >= fixed_bytes) {
        const std::size_t size = layout_.size_of(rest.data());
        if (size > rest.size()) break;
        window_[count++] = rest.data();
        rest = rest.subspan(size);
    }
    unparsed_rows_ -= count - std::exchange(window_size_, count);
    unparsed_ = rest;
}

std::span<const RowPointer> SpillReader::window() {
    if (consumed_ > 0) {
        std::ranges::copy(window_.first(window_size_).subspan(consumed_), window_.begin());
        window_size_ -= std::exchange(consumed_, 0);
    }
    parse();
    if (window_size_ == window_.size() || incoming_bytes_ == 0) return window_.first(window_size_);
    do {
        take_in();
        parse();
    } while (window_size_ == 0);
    return window_.first(window_size_);
}

}  // namespace sortie::engine
