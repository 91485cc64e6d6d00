#include "executor/spill/spill_stream.hpp"
#include "memory/prefetch.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kWriteRowsAhead = 48;          // sorted rows lie scattered; this hides the misses
constexpr std::size_t kSmallestRelease = 16 * kKiB;  // less is not worth a system call
constexpr std::size_t kReservedPart = 8;             // of what a stream has written; bounds the file's holes

}  // namespace

void SpilledRows::release() const {
    for (const Extent extent : extents) {
        const std::size_t reserved =
            extent.bytes + (extent.offset == extents.back().offset ? spare_bytes : 0);
        if (reserved >= kSmallestRelease) file->release(extent.offset, reserved);
    }
}

DoubleBuffer::DoubleBuffer(IoQueue& queue, Context& context, std::size_t bytes)
    : queue(queue), first_(context, bytes), second_(context, bytes) {
    ours = first_.span();
    kernels = second_.span();
}

DoubleBuffer::DoubleBuffer(IoQueue& queue, Context& context, SharedBuffers& shared)
    : queue(queue), ours(shared.take()), kernels(shared.take()), first_(context), second_(context) {}

void SpillWriter::add(std::span<const RowPointer> rows, const RowLayout& layout) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t size = layout.size_of(rows[i]);
        if (i + kWriteRowsAhead < rows.size()) prefetch(rows[i + kWriteRowsAhead], size);
        add(rows[i], size);
    }
}

void SpillWriter::add_across_buffers(std::span<const std::byte> row) {
    while (!row.empty()) {
        if (used_ == buffers_.ours.size()) flush();
        const std::size_t part = std::min(row.size(), buffers_.ours.size() - used_);
        std::memcpy(buffers_.ours.data() + used_, row.data(), part);
        used_ += part;
        row = row.subspan(part);
    }
}

void SpillWriter::flush() {
    const std::size_t bytes = std::exchange(used_, 0);
    const std::uint64_t offset = place_for(bytes);
    written_.bytes += bytes;
    area_.bytes_written += bytes;

    buffers_.swap();
    buffers_.transfer = buffers_.queue.write(*written_.file, offset, buffers_.kernels.first(bytes));
}

// Streams that take turns in one file reserve more and more at a time, or the lists of their extents would
// grow with the data.
std::uint64_t SpillWriter::place_for(std::size_t bytes) {
    auto& extents = written_.extents;
    if (written_.spare_bytes == 0) {
        const std::size_t buffers_ahead = extents.size() > 1 ? written_.bytes / kReservedPart / bytes : 0;
        const std::size_t reserved = bytes * (bytes == buffers_.ours.size() ? 1 + buffers_ahead : 1);
        const std::uint64_t offset = written_.file->reserve(reserved);
        if (extents.empty() || extents.back().offset + extents.back().bytes != offset)
            extents.push_back({offset, 0});
        written_.spare_bytes = reserved;
    }
    written_.spare_bytes -= bytes;
    return extents.back().offset + std::exchange(extents.back().bytes, extents.back().bytes + bytes);
}

SpilledRows SpillWriter::finish() {
    if (used_ > 0) flush();
    buffers_.swap();
    return std::move(written_);
}

SpillReader::SpillReader(const SpilledRows& rows, const RowLayout& layout, IoQueue& queue, Context& context,
                         std::size_t buffer_bytes, std::size_t window_rows)
    : source_(rows),
      layout_(layout),
      buffers_(queue, context, std::min(buffer_bytes, rows.bytes)),
      joined_row_(context),
      window_(context, std::min(window_rows, rows.rows)) {
    read_ahead();
}

SpillReader::SpillReader(const SpilledRows& rows, const RowLayout& layout, IoQueue& queue, Context& context,
                         SharedBuffers& shared, std::size_t window_rows)
    : source_(rows),
      layout_(layout),
      buffers_(queue, context, shared),
      joined_row_(context),
      window_(context, std::min(window_rows, rows.rows)) {
    read_ahead();
}

void SpillReader::read_ahead() {
    if (extent_ == source_.extents.size()) return;
    const SpilledRows::Extent extent = source_.extents[extent_];
    bytes_ahead_ = std::min(buffers_.kernels.size(), extent.bytes - extent_bytes_read_);
    buffers_.transfer = buffers_.queue.read(*source_.file, extent.offset + extent_bytes_read_,
                                            buffers_.kernels.first(bytes_ahead_));
    extent_bytes_read_ += bytes_ahead_;
    if (extent_bytes_read_ < extent.bytes) return;
    ++extent_;
    extent_bytes_read_ = 0;
}

void SpillReader::next_buffer() {
    buffers_.swap();
    unparsed_ = buffers_.ours.first(bytes_ahead_);
    read_ahead();
}

// The row at the end of a buffer goes on in the next, or the next several.
void SpillReader::join_split_row() {
    const auto collect = [&](std::size_t size) {
        joined_row_.reserve(size);
        while (joined_row_.size() < size) {
            if (unparsed_.empty()) next_buffer();
            const std::size_t part = std::min(size - joined_row_.size(), unparsed_.size());
            joined_row_.append(unparsed_.first(part));
            unparsed_ = unparsed_.subspan(part);
        }
    };
    joined_row_.clear();
    collect(layout_.fixed_bytes());
    collect(layout_.size_of(joined_row_.data()));
    window_[window_size_++] = joined_row_.data();
    --unparsed_rows_;
}

std::span<const RowPointer> SpillReader::window() {
    if (consumed_ > 0) {
        std::copy(window_.begin() + consumed_, window_.begin() + window_size_, window_.begin());
        window_size_ -= std::exchange(consumed_, 0);
    }
    if (window_size_ == 0 && unparsed_rows_ > 0) join_split_row();

    const std::size_t fixed_bytes = layout_.fixed_bytes();
    std::span<const std::byte> rest = unparsed_;
    RowPointer* next = window_.begin() + window_size_;
    while (next < window_.end() && rest.size() >= fixed_bytes) {
        const std::size_t size = layout_.size_of(rest.data());
        if (size > rest.size()) break;
        *next++ = rest.data();
        rest = rest.subspan(size);
    }
    const auto size = static_cast<std::size_t>(next - window_.begin());
    unparsed_rows_ -= size - std::exchange(window_size_, size);
    unparsed_ = rest;
    return window_.span().first(size);
}

}  // namespace sortie::engine
