#pragma once

// The one memory limit of a database.
//
// Everything that holds memory charges it here first. Caches fill whatever is unused and give it
// back on demand, so a charge fails only when the memory is really in use.
//
// Operators that can spill would each like all of it. They share the *workspace*, a part of the
// limit, and spill when it is gone. The rest stays free for what cannot spill: batches, pinned
// pages, oversized rows, and the minimum that each running query was promised on admission.

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

namespace sortie::engine {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

/// A cache that can give memory back. Called from any thread that charges the budget, so an
/// implementation must not call Budget::charge while it holds a lock that reclaim() takes.
class Reclaimer {
public:
    virtual ~Reclaimer() = default;
    /// Tries to release `bytes` to the budget. Returns how much it released.
    virtual std::size_t reclaim(std::size_t bytes) noexcept = 0;
};

/// Thread-safe.
class Budget {
public:
    explicit Budget(std::size_t limit) : limit_(limit) {}

    /// Makes room by asking the reclaimers, in the order they were added. Throws 53200 if they cannot.
    void charge(std::size_t bytes);
    /// Takes only memory that is free now. This is how caches grow.
    bool charge_if_free(std::size_t bytes) noexcept;
    void release(std::size_t bytes) noexcept { used_.fetch_sub(bytes, std::memory_order_relaxed); }

    void add_reclaimer(Reclaimer& reclaimer);
    /// Waits until it is not being called.
    void remove_reclaimer(Reclaimer& reclaimer) noexcept;

    /// Throws 53200, and keeps the old limit, if more than `limit` is in use.
    void set_limit(std::size_t limit);
    std::size_t limit() const { return limit_.load(std::memory_order_relaxed); }
    std::size_t used() const { return used_.load(std::memory_order_relaxed); }
    std::size_t peak() const { return peak_.load(std::memory_order_relaxed); }

    std::size_t workspace() const;
    /// The part of the workspace that one of the running queries should plan for.
    std::size_t fair_workspace() const;

private:
    friend class Admission;
    friend class Allowance;

    bool reclaim(std::size_t bytes) noexcept;

    std::atomic<std::size_t> limit_;
    std::atomic<std::size_t> used_ = 0;
    std::atomic<std::size_t> peak_ = 0;
    std::atomic<std::size_t> workspace_taken_ = 0;
    std::mutex reclaimers_mutex_;
    std::vector<Reclaimer*> reclaimers_;

    std::mutex admission_mutex_;
    std::condition_variable query_left_;
    std::size_t promised_ = 0;
    std::atomic<std::size_t> running_ = 0;
};

/// A charge for memory that is allocated elsewhere, released on destruction.
class Reservation {
public:
    explicit Reservation(Budget& budget) : budget_(&budget) {}
    Reservation(Reservation&& other) noexcept
        : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
    Reservation& operator=(Reservation&& other) noexcept {
        std::swap(budget_, other.budget_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Reservation() { budget_->release(bytes_); }

    void grow(std::size_t bytes) {
        budget_->charge(bytes);
        bytes_ += bytes;
    }
    std::size_t bytes() const { return bytes_; }

private:
    Budget* budget_;
    std::size_t bytes_ = 0;
};

}  // namespace sortie::engine
