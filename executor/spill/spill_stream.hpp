// Packed rows written to a temporary file and read back in order.
//
// On disk they are simply back to back, since a row knows its own size. Writer and reader each have
// a buffer for the kernel to work on, while they work on another.
#pragma once

#include <cassert>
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

    /// Gives the disk space back.
    void release() const;
};

/// A read or write that may be in flight. Declare it after its buffer, which must outlive it.
class Transfer {
public:
    explicit Transfer(IoQueue& queue) : queue_(queue) {}
    Transfer(const Transfer&) = delete;
    ~Transfer() {
        if (ticket_) queue_.abandon(*ticket_);
    }

    void read(SpillFile& file, std::uint64_t offset, std::span<std::byte> buffer) {
        assert(!ticket_);
        ticket_ = queue_.read(file, offset, buffer);
    }

    void write(SpillFile& file, std::uint64_t offset, std::span<const std::byte> buffer) {
        assert(!ticket_);
        ticket_ = queue_.write(file, offset, buffer);
    }

    void wait() {
        if (ticket_) queue_.wait(*std::exchange(ticket_, std::nullopt));
    }

private:
    IoQueue& queue_;
    std::optional<IoQueue::Ticket> ticket_;
};

/// An area has one writer at a time, so what each writes is one extent.
class SpillWriter {
public:
    /// Holds twice `buffer_bytes`.
    SpillWriter(SpillArea& area, Context& context, std::size_t buffer_bytes)
        : area_(area),
          ours_(context, buffer_bytes),
          kernels_(context, buffer_bytes),
          transfer_(area.queue()) {}

    void add(RowPointer row, std::size_t size) {
        ++written_.rows;
        written_.largest_row = std::max(written_.largest_row, size);
        if (size > ours_.size() - used_) [[unlikely]]
            return add_across_buffers({row, size});
        copy_short(ours_.data() + used_, row, size);
        used_ += size;
    }
    void add(std::span<const RowPointer> rows, const RowLayout& layout);
    /// Rows of one size that lie back to back.
    void add_adjacent(RowPointer first, std::size_t count, std::size_t size) {
        written_.rows += count;
        written_.largest_row = std::max(written_.largest_row, size);
        add_across_buffers({first, count * size});
    }

    /// Waits until everything is written.
    SpilledRows finish();

private:
    void add_across_buffers(std::span<const std::byte> row);
    void flush();

    SpillArea& area_;
    Array<std::byte> ours_;
    Array<std::byte> kernels_;
    Transfer transfer_;
    std::size_t used_ = 0;
    SpilledRows written_{.file = &area_.file()};
};

/// Shows a sliding window of a stream's rows. It takes in more as soon as there is room, not when the window
/// is empty, so that all the windows of a merge are wide at once.
class SpillReader {
public:
    /// Its buffers are this many times the size of one read.
    static constexpr std::size_t kBuffers = 3;

    /// The caller provides the memory, so that many readers can share one block: malloc would keep small ones
    /// when they are freed, outside the limit. Only a row too large for `buffers` is held in `context`.
    SpillReader(const RowLayout& layout, IoQueue& queue, std::span<std::byte> buffers,
                std::span<RowPointer> window, Context& context);

    /// The last stream has been read to its end. `rows` must outlive the reading.
    void start(const SpilledRows& rows);

    /// The first rows not yet consumed: at least one until the end. Ends the life of consumed rows.
    std::span<const RowPointer> window();
    void consume(std::size_t rows) { consumed_ += rows; }
    /// Whether the last window reached the end of the stream.
    bool is_last_window() const { return unparsed_rows_ == 0; }

private:
    void read_ahead();
    void take_in();
    void parse();

    const RowLayout& layout_;
    const SpilledRows* source_ = nullptr;
    std::size_t extent_ = 0;
    std::size_t extent_bytes_read_ = 0;
    std::span<std::byte> incoming_;
    std::size_t incoming_bytes_ = 0;
    Transfer transfer_;

    /// Has the window's rows, and after them `unparsed_`.
    std::span<std::byte> held_;
    Array<std::byte> enlarged_;
    std::span<const std::byte> unparsed_;
    std::size_t unparsed_rows_ = 0;
    std::span<RowPointer> window_;
    std::size_t window_size_ = 0;
    std::size_t consumed_ = 0;
};

}  // namespace sortie::engine
