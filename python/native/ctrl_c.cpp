#include "ctrl_c.hpp"

#include <csignal>

#include "session.hpp"

namespace sortie::python {
namespace {

std::atomic<Session*> listener = nullptr;
std::atomic<unsigned> presses = 0;
/// The handler may run on any thread, and its session must outlive it.
std::atomic<int> running_handlers = 0;
struct sigaction displaced;

/// Not always Python's own: Polars, for one, puts its handler in front too.
void pass_on(int number, siginfo_t* details, void* context) {
    if (displaced.sa_handler == SIG_DFL || displaced.sa_handler == SIG_IGN) {
        PyErr_SetInterruptEx(number);
    } else if ((displaced.sa_flags & SA_SIGINFO) != 0) {
        displaced.sa_sigaction(number, details, context);
    } else {
        displaced.sa_handler(number);
    }
}

void on_ctrl_c(int number, siginfo_t* details, void* context) {
    ++running_handlers;
    ++presses;
    pass_on(number, details, context);
    if (Session* session = listener) session->cancel();
    --running_handlers;
}

bool means_keyboard_interrupt() {
    // The module `signal` wraps this one in enums, at a cost of microseconds.
    static const nb::handle signals = nb::module_::import_("_signal").release();
    static const nb::handle handler_of = nb::getattr(signals, "getsignal").release();
    static const nb::handle usual_handler = nb::getattr(signals, "default_int_handler").release();
    return handler_of(SIGINT).is(usual_handler);
}

}  // namespace

CtrlC::CtrlC(Session& session) : is_listening_(is_main_thread() && means_keyboard_interrupt()) {
    if (!is_listening_) return;
    presses_before_ = presses;
    outer_ = listener.exchange(&session);
    if (outer_ != nullptr) return;
    struct sigaction ours = {};
    ours.sa_sigaction = on_ctrl_c;
    ours.sa_flags = SA_SIGINFO;
    sigaction(SIGINT, &ours, &displaced);
}

CtrlC::~CtrlC() {
    if (!is_listening_) return;
    if (outer_ == nullptr) {
        struct sigaction replaced = {};
        sigaction(SIGINT, &displaced, &replaced);
        // A callback has set another meanwhile.
        if (replaced.sa_sigaction != on_ctrl_c) sigaction(SIGINT, &replaced, nullptr);
    }
    listener = outer_;
    while (running_handlers > 0) std::this_thread::yield();
}

bool CtrlC::was_pressed() const { return is_listening_ && presses != presses_before_; }

}  // namespace sortie::python
