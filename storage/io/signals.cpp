#include "storage/io/signals.hpp"

#include <cerrno>
#include <memory>

namespace sortie::engine {

std::thread start_deaf_thread(std::function<void()> work) {
    // A thread starts with the mask of its maker.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const auto restore = [](const sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
    const std::unique_ptr<const sigset_t, decltype(restore)> restorer(&previous, restore);
    return std::thread(std::move(work));
}

WriteSignalGuard::WriteSignalGuard() {
    sigemptyset(&ours_);
    for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&ours_, signal);
    pthread_sigmask(SIG_BLOCK, &ours_, &previous_mask_);
    for (const int signal : {SIGPIPE, SIGXFSZ}) {
        sigset_t waiting;
        if (sigismember(&previous_mask_, signal) == 1 && sigpending(&waiting) == 0 &&
            sigismember(&waiting, signal) == 1) {
            sigdelset(&ours_, signal);
        }
    }
}

WriteSignalGuard::~WriteSignalGuard() {
    const int error = errno;
    const timespec no_wait{};
    if (may_have_signal_) sigtimedwait(&ours_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
    errno = error;
}

}  // namespace sortie::engine
