#include "ctrl_c.hpp"

#include <csignal>

#include "session.hpp"

namespace sortie::python {
namespace {

std::atomic<Session*> listener = nullptr;
std::atomic<unsigned> presses = 0;
/// The handler may run on any thread, and its session must outlive it.
std::atomic<int> running_handlers = 0;
struct sigaction pythons_action;

void on_ctrl_c(int number) {
    ++running_handlers;
    ++presses;
    PyErr_SetInterruptEx(number);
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
    ours.sa_handler = on_ctrl_c;
    sigaction(SIGINT, &ours, &pythons_action);
}

CtrlC::~CtrlC() {
    if (!is_listening_) return;
    if (outer_ == nullptr) {
        struct sigaction replaced = {};
        sigaction(SIGINT, &pythons_action, &replaced);
        // A callback has set another meanwhile.
        if (replaced.sa_handler != on_ctrl_c) sigaction(SIGINT, &replaced, nullptr);
    }
    listener = outer_;
    while (running_handlers > 0) std::this_thread::yield();
}

bool CtrlC::was_pressed() const { return is_listening_ && presses != presses_before_; }

}  // namespace sortie::python
