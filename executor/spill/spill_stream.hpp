#pragma once

// Packed rows written to a temporary file and read back in order.
//
// On disk they are simply back to back, since a row knows its own size. Writer and reader each have
// two buffers: while the kernel works on one, we work on the other.

#include <optional>
#include <vector>

#include "storage/spill/io_queue.hpp"
#include "types/row_layout.hpp"
#include "types/short_copy.hpp"

namespace sortie::engine {

/// One thread's temporary file and I/O queue. The file is created when first needed.
class SpillArea {
public:
    explicit SpillArea(SpillSpace& space) : space_(space), queue_(space) {}

    SpillFile& file() { return file_ ? *file_ : file_.emplace(space_); }
    IoQueue& queue() { return queue_; }
    /// Ends the life of all rows spilled so far.
    void discard() { file_.reset(); }

    std::size_t bytes_written = 0;

private:
    SpillSpace& space_;
    std::optional<SpillFile> file_;
    IoQueue queue_;
};

/// Where a stream of rows lies.
struct SpilledRows {
    struct Extent {
        std::uint64_t offset;
        std::uint64_t bytes;
    };

    SpillFile* file = nullptr;
    std::vector<Extent> extents;
    std::size_t rows = 0;
    std::size_t bytes = 0;
    std::size_t largest_row = 0;
    /// Reserved in the file after the last extent, and not written.
    std::size_t spare_bytes = 0;

    /// Gives the disk space back.
    void release() const;
};

/// The buffers of many streams, cut from one block. So many small blocks would come from malloc, which
/// keeps their memory when they are freed, outside the limit.
class SharedBuffers {
public:
    /// Two for each stream, of `most_bytes` or as much less as fits a block's size.
    SharedBuffers(Context& context, std::size_t streams, std::size_t most_bytes)
        : buffer_bytes_(BlockCache::round_down(2 * streams * most_bytes) / (2 * streams)),
          block_(context, 2 * streams * buffer_bytes_) {}

    std::size_t buffer_bytes() const { return buffer_bytes_; }
    std::span<std::byte> take() { return block_.span().subspan(taken_++ * buffer_bytes_, buffer_bytes_); }

private:
    std::size_t buffer_bytes_;
    Array<std::byte> block_;
    std::size_t taken_ = 0;
};

/// Two buffers, and the transfer in flight on the one that is not being used.
class DoubleBuffer {
public:
    DoubleBuffer(IoQueue& queue, Context& context, std::size_t bytes);
    DoubleBuffer(IoQueue& queue, Context& context, SharedBuffers& shared);
    DoubleBuffer(const DoubleBuffer&) = delete;
    ~DoubleBuffer() {
        if (transfer) queue.abandon(*transfer);
    }

    /// Waits for the transfer, if any, and exchanges the buffers.
    void swap() {
        if (transfer) queue.wait(*std::exchange(transfer, std::nullopt));
        std::swap(ours, kernels);
    }

    IoQueue& queue;
    std::span<std::byte> ours;
    std::span<std::byte> kernels;
    std::optional<IoQueue::Ticket> transfer;

private:
    Array<std::byte> first_;
    Array<std::byte> second_;
};

class SpillWriter {
public:
    /// Holds twice `buffer_bytes`.
    SpillWriter(SpillArea& area, Context& context, std::size_t buffer_bytes)
        : area_(area), buffers_(area.queue(), context, buffer_bytes) {}
    SpillWriter(SpillArea& area, Context& context, SharedBuffers& shared)
        : area_(area), buffers_(area.queue(), context, shared) {}

    void add(RowPointer row, std::size_t size) {
        ++written_.rows;
        written_.largest_row = std::max(written_.largest_row, size);
        if (size > buffers_.ours.size() - used_) [[unlikely]]
            return add_across_buffers({row, size});
        copy_short(buffers_.ours.data() + used_, row, size);
        used_ += size;
    }
    void add(std::span<const RowPointer> rows, const RowLayout& layout);
    /// Waits until everything is written.
    SpilledRows finish();

private:
    void add_across_buffers(std::span<const std::byte> row);
    void flush();
    std::uint64_t place_for(std::size_t bytes);

    SpillArea& area_;
    DoubleBuffer buffers_;
    std::size_t used_ = 0;
    SpilledRows written_{.file = &area_.file()};
};

/// Shows a sliding window of a stream's rows.
class SpillReader {
public:
    /// Holds twice `buffer_bytes`, and one row. `rows` must outlive the reader.
    SpillReader(const SpilledRows& rows, const RowLayout& layout, IoQueue& queue, Context& context,
                std::size_t buffer_bytes, std::size_t window_rows);
    SpillReader(const SpilledRows& rows, const RowLayout& layout, IoQueue& queue, Context& context,
                SharedBuffers& shared, std::size_t window_rows);

    /// The first rows not yet consumed: at least one until the end, and at most `window_rows`.
    /// Ends the life of consumed rows.
    std::span<const RowPointer> window();
    void consume(std::size_t rows) { consumed_ += rows; }
    /// Whether the last window reached the end of the stream.
    bool is_last_window() const { return unparsed_rows_ == 0; }

private:
    void read_ahead();
    void next_buffer();
    void join_split_row();

    const SpilledRows& source_;
    const RowLayout& layout_;
    DoubleBuffer buffers_;
    std::size_t extent_ = 0;
    std::size_t extent_bytes_read_ = 0;
    std::size_t bytes_ahead_ = 0;
    std::span<const std::byte> unparsed_;
    std::size_t unparsed_rows_ = source_.rows;
    Array<std::byte> joined_row_;
    Array<RowPointer> window_;
    std::size_t window_size_ = 0;
    std::size_t consumed_ = 0;
};

}  // namespace sortie::engine
