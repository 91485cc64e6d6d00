#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace sortie::engine {

/// The little of io_uring that we use. For one thread at a time.
class Ring {
public:
    struct Request {
        int descriptor;
        bool is_write;
        std::uint64_t offset;
        std::span<std::byte> buffer;
        std::uint64_t tag;
    };
    struct Completion {
        std::uint64_t tag;
        /// The bytes moved, or a negated errno.
        int result;
    };

    virtual ~Ring() = default;

    /// Starts a transfer. If it returns false, the kernel will never touch the buffer.
    /// No more may be in flight than the ring has entries.
    virtual bool submit(const Request& request) noexcept = 0;
    /// Waits for any transfer. One must be in flight, and none may be when the ring is destroyed.
    virtual Completion reap() noexcept = 0;
    /// Keeps a file open until the kernel has taken the ring apart, which it does in the background.
    virtual void keep_open(int descriptor) noexcept = 0;
};

/// Null where the kernel refuses.
std::unique_ptr<Ring> open_kernel_ring(unsigned entries);

}  // namespace sortie::engine
