#include "storage/io/ring.hpp"

#include <liburing.h>
#include <algorithm>

#include "memory/sanitizers.hpp"

#if SORTIE_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace sortie::engine {
namespace {

constexpr std::size_t kLargestTransfer = std::size_t{1} << 30;  // its size must fit a completion's int
// The kernel hands a buffered write to a thread of its own. Waking that takes longer than a small copy.
constexpr std::size_t kSmallestWrite = std::size_t{256} << 10;

// liburing maps rings with bare system calls. ThreadSanitizer would so take a new ring at the address of
// a closed one for the same memory, unless told that the closing came first.
void order_ring_lifetimes() {
#if SORTIE_TSAN
    static char token;
    __tsan_acquire(&token);
    __tsan_release(&token);
#endif
}

class KernelRing final : public Ring {
public:
    explicit KernelRing(unsigned entries) : is_open_(io_uring_queue_init(entries, &ring_, 0) == 0) {
        order_ring_lifetimes();
        // A forked child that shared the ring could take our completions.
        accepts_ = is_open_ && io_uring_ring_dontfork(&ring_) == 0;
    }
    ~KernelRing() override {
        order_ring_lifetimes();
        if (is_open_) io_uring_queue_exit(&ring_);
    }

    bool accepts() const { return accepts_; }

    bool submit(const Request& request) noexcept override {
        if (request.is_write && request.buffer.size() < kSmallestWrite) return false;
        io_uring_sqe* entry = accepts_ ? io_uring_get_sqe(&ring_) : nullptr;
        if (entry == nullptr) return false;
        io_uring_prep_rw(request.is_write ? IORING_OP_WRITE : IORING_OP_READ, entry, request.descriptor,
                         request.buffer.data(),
                         static_cast<unsigned>(std::min(request.buffer.size(), kLargestTransfer)),
                         request.offset);
        entry->user_data = request.tag;
        // A refused entry stays queued, and would go in with the next one. So there is no next one.
        accepts_ = io_uring_submit(&ring_) == 1;
        return accepts_;
    }

    Completion reap() noexcept override {
        io_uring_cqe* entry = nullptr;
        while (io_uring_wait_cqe(&ring_, &entry) != 0) continue;  // signals interrupt it despite SA_RESTART
        const Completion completion{entry->user_data, entry->res};
        io_uring_cqe_seen(&ring_, entry);
        return completion;
    }

    void keep_open(int descriptor) noexcept override { io_uring_register_files(&ring_, &descriptor, 1); }

private:
    io_uring ring_{};
    bool is_open_;
    bool accepts_;
};

}  // namespace

std::unique_ptr<Ring> open_kernel_ring(unsigned entries) {
    auto ring = std::make_unique<KernelRing>(entries);
    if (!ring->accepts()) return nullptr;
    return ring;
}

}  // namespace sortie::engine
