#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "types/failure.hpp"

namespace sortie::engine {

/// How a running statement learns that it should stop. Every long loop calls check().
class Interrupt {
public:
    using Clock = std::chrono::steady_clock;

    /// From any thread, or a signal handler.
    void cancel() noexcept { cancelled_.store(true, std::memory_order_relaxed); }

    /// Before a statement starts. A timeout of zero means none.
    void restart(std::chrono::milliseconds timeout) {
        cancelled_.store(false, std::memory_order_relaxed);
        deadline_ = timeout.count() > 0 ? std::optional(Clock::now() + timeout) : std::nullopt;
    }

    /// Throws 57014. Thread-safe.
    void check() const {
        if (cancelled_.load(std::memory_order_relaxed)) {
            fail(sqlstate::kQueryCanceled, "canceling statement due to user request");
        }
        if (deadline_ && Clock::now() >= *deadline_) {
            fail(sqlstate::kQueryCanceled, "canceling statement due to statement timeout");
        }
    }

private:
    std::atomic<bool> cancelled_ = false;
    std::optional<Clock::time_point> deadline_;
};

}  // namespace sortie::engine
