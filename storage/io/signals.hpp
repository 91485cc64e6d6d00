#pragma once

// Signals are the host's. We install no handler, and change only our own thread's mask, for a moment.

#include <csignal>
#include <functional>
#include <thread>

namespace sortie::engine {

/// Starts a thread that takes no signals, so that the host's handlers run on the host's threads.
std::thread start_deaf_thread(std::function<void()> work);

/// A write to a closed pipe, or past RLIMIT_FSIZE, sends its thread a signal that ends the process.
/// While one of these lives the signal waits, and the write only fails.
class WriteSignalGuard {
public:
    WriteSignalGuard();
    WriteSignalGuard(const WriteSignalGuard&) = delete;
    /// Takes back the signals that came meanwhile. Keeps errno.
    ~WriteSignalGuard();

    /// The write did all that it was asked, so there is no signal to look for.
    void dismiss() { may_have_signal_ = false; }

private:
    sigset_t previous_mask_;
    /// Those that were not waiting already.
    sigset_t ours_;
    bool may_have_signal_ = true;
};

}  // namespace sortie::engine
