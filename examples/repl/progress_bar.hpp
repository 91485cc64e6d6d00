#pragma once

#include <chrono>
#include <mutex>

namespace repl {

/// Shows on standard error how far a long statement has come. Thread-safe.
class ProgressBar {
public:
    void start();
    void update(double done);
    /// Wipes the bar, which comes back at the next update.
    void hide();
    /// Wipes it until the next start.
    void stop();

private:
    using Clock = std::chrono::steady_clock;

    std::mutex mutex_;
    Clock::time_point started_;
    Clock::time_point next_drawing_ = Clock::time_point::max();
    bool is_shown_ = false;
};

}  // namespace repl
