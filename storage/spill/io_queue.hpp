#pragma once

// Write-behind and read-ahead for spill files, and read-ahead for tables.
//
// A transfer through io_uring can come back short, interrupted or refused. All of those get one
// treatment: wait() does what is left with a plain system call, which either finishes the job or meets the
// real error. Without a ring, all of it is left.

#include <vector>

#include "storage/spill/spill_file.hpp"

namespace sortie::engine {

/// For one thread at a time, not always the same one. Sets up its ring on first use. Any number of
/// transfers may be outstanding, in no order: wait for a write before reading what it wrote.
class IoQueue {
public:
    using Ticket = std::uint32_t;

    explicit IoQueue(SpillSpace& space);
    /// Waits until the kernel has let go of every buffer. So declare a queue after its buffers.
    ~IoQueue();

    /// The buffer must stay in place until wait() or the destructor. The transfer may happen only
    /// in wait().
    Ticket write(SpillFile& file, std::uint64_t offset, std::span<const std::byte> buffer);
    Ticket read(SpillFile& file, std::uint64_t offset, std::span<std::byte> buffer);
    Ticket read(File& file, std::uint64_t offset, std::span<std::byte> buffer);
    /// Once for each ticket. Returns when the whole transfer is done, or throws why it cannot be.
    void wait(Ticket ticket);
    /// The same, but false if the file ends too soon.
    bool try_wait(Ticket ticket);
    /// In place of wait(), for a transfer that is no longer wanted.
    void abandon(Ticket ticket) noexcept;

private:
    struct Transfer {
        File* file = nullptr;
        bool is_write = false;
        bool in_flight = false;
        /// These two describe what is left to do.
        std::uint64_t offset = 0;
        std::span<std::byte> buffer;

        void advance(std::size_t moved) {
            offset += moved;
            buffer = buffer.subspan(moved);
        }
    };

    bool may_use_ring() const;
    void open_ring();
    Ticket start(Transfer transfer);
    void reap_one() noexcept;

    SpillSpace& space_;
    std::unique_ptr<Ring> ring_;
    std::vector<Transfer> transfers_;
    std::vector<Ticket> unused_;
    unsigned in_flight_ = 0;
};

}  // namespace sortie::engine
