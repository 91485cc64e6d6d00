#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "types/failure.hpp"

namespace sortie::engine {

/// How often a session was asked to cancel. Any thread, or a signal handler, may add to it.
using CancelCount = std::atomic<std::uint32_t>;

/// How a running statement learns that it should stop. Every long loop calls check().
class Interrupt {
public:
    using Clock = std::chrono::steady_clock;

    /// One that never fires.
    Interrupt() = default;
    /// Fires when the count changes, so a cancel reaches all that is running and nothing that starts later.
    explicit Interrupt(const CancelCount& cancels) : cancels_(&cancels), seen_(cancels) {}

    /// Also fires after `timeout` from now, unless that is zero or the clock is already running.
    Interrupt with_timeout(std::chrono::milliseconds timeout) const {
        Interrupt timed = *this;
        if (timeout.count() > 0 && !deadline_) timed.deadline_ = Clock::now() + timeout;
        return timed;
    }

    /// Throws 57014. Thread-safe.
    void check() const {
        if (cancels_ != nullptr && cancels_->load(std::memory_order_relaxed) != seen_) {
            fail(sqlstate::kQueryCanceled, "canceling statement due to user request");
        }
        if (deadline_ && Clock::now() >= *deadline_) {
            fail(sqlstate::kQueryCanceled, "canceling statement due to statement timeout");
        }
    }

private:
    const CancelCount* cancels_ = nullptr;
    std::uint32_t seen_ = 0;
    std::optional<Clock::time_point> deadline_;
};

}  // namespace sortie::engine
