// The kernel remembers each thread that has set up a ring or submitted to one. It interrupts that thread
// to finish transfers, and once more some time after the ring is closed. In a host's thread that would
// be an EINTR from whatever it waits for next. So a ring has a thread of its own that does both. Waiting
// for a completion leaves no such trace, and is done by the caller.

#include "storage/io/ring.hpp"

#include <liburing.h>

#include <algorithm>
#include <boost/circular_buffer.hpp>
#include <condition_variable>
#include <mutex>

#include "memory/sanitizers.hpp"
#include "storage/io/file_descriptor.hpp"
#include "storage/io/signals.hpp"

#if SORTIE_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace sortie::engine {
namespace {

constexpr std::size_t kLargestTransfer = std::size_t{1} << 30;  // its size must fit a completion's int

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
    explicit KernelRing(unsigned entries)
        : unsubmitted_(entries), submitter_(start_deaf_thread([this, entries] { serve(entries); })) {}

    ~KernelRing() override {
        change([&] { state_ = State::kStopped; });
        submitter_.join();
        order_ring_lifetimes();
        if (is_open_) io_uring_queue_exit(&ring_);
    }

    bool wait_until_open() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return state_ != State::kOpening; });
        return state_ == State::kServing;
    }

    bool submit(const Request& request) noexcept override {
        change([&] { unsubmitted_.push_back(request); });
        return true;
    }

    Completion reap() noexcept override {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return unreaped_ > 0 || state_ == State::kStopped; });
        if (unreaped_ == 0) {
            const Completion untouched{unsubmitted_.front().tag, 0};
            unsubmitted_.pop_front();
            return untouched;
        }
        --unreaped_;
        lock.unlock();
        io_uring_cqe* entry = nullptr;
        while (io_uring_wait_cqe(&ring_, &entry) != 0) continue;  // signals interrupt it despite SA_RESTART
        const Completion completion{entry->user_data, entry->res};
        io_uring_cqe_seen(&ring_, entry);
        return completion;
    }

    void keep_open(int descriptor) noexcept override { io_uring_register_files(&ring_, &descriptor, 1); }

private:
    enum class State : std::uint8_t { kOpening, kServing, kStopped };

    template <class Change>
    void change(const Change& apply) {
        {
            const std::lock_guard lock(mutex_);
            apply();
        }
        changed_.notify_all();
    }

    void serve(unsigned entries) {
        const bool is_usable = open(entries);
        change([&] { state_ = is_usable ? State::kServing : State::kStopped; });
        while (true) {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [&] { return state_ == State::kStopped || !unsubmitted_.empty(); });
            if (state_ == State::kStopped) return;
            const Request request = unsubmitted_.front();
            lock.unlock();
            const bool was_taken = hand_to_kernel(request);
            change([&] {
                // A refused entry stays queued, and would go in with the next one. So there is no next one.
                if (was_taken) {
                    unsubmitted_.pop_front();
                    ++unreaped_;
                } else {
                    state_ = State::kStopped;
                }
            });
        }
    }

    bool open(unsigned entries) {
        FileDescriptor descriptor = FileDescriptor::make([&] {
            is_open_ = io_uring_queue_init(entries, &ring_, 0) == 0;
            return is_open_ ? ring_.ring_fd : -1;
        });
        ring_.ring_fd = ring_.enter_ring_fd = descriptor.release();  // it may have been moved
        if (ring_.ring_fd < 0) return false;
        order_ring_lifetimes();
        // A forked child that shared the ring could take our completions.
        return io_uring_ring_dontfork(&ring_) == 0;
    }

    bool hand_to_kernel(const Request& request) {
        io_uring_sqe* entry = io_uring_get_sqe(&ring_);
        if (entry == nullptr) return false;
        io_uring_prep_rw(request.is_write ? IORING_OP_WRITE : IORING_OP_READ, entry, request.descriptor,
                         request.buffer.data(),
                         static_cast<unsigned>(std::min(request.buffer.size(), kLargestTransfer)),
                         request.offset);
        entry->user_data = request.tag;
        return io_uring_submit(&ring_) == 1;
    }

    io_uring ring_{};
    bool is_open_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    State state_ = State::kOpening;
    boost::circular_buffer<Request> unsubmitted_;
    std::size_t unreaped_ = 0;
    std::thread submitter_;
};

}  // namespace

std::unique_ptr<Ring> open_kernel_ring(unsigned entries) {
    try {
        auto ring = std::make_unique<KernelRing>(entries);
        if (ring->wait_until_open()) return ring;
    } catch (const std::system_error&) {
        // The system has no more threads to give.
    }
    return nullptr;
}

}  // namespace sortie::engine
