#include "session.hpp"

#include <nanobind/stl/string_view.h>

#include <set>

namespace sortie::python {
namespace {

// How soon a waiting or working thread runs Python's signal handlers, and how often a bar is drawn.
constexpr std::chrono::milliseconds kHeartbeat(100);
// Nobody wants a bar for less.
constexpr std::chrono::seconds kQuietTime(1);
constexpr double kNearlyDone = 0.999;
// How long a thread of some library's waits for the connection, whose statement may be waiting for that
// thread.
constexpr std::chrono::seconds kPatienceOfLibraries(3);

/// Python did not start it.
bool is_library_thread() {
    const nb::module_ threading = nb::module_::import_("threading");
    return nb::isinstance(threading.attr("current_thread")(), threading.attr("_DummyThread"));
}

std::set<Session*>& all_sessions() {
    static auto& sessions = *new std::set<Session*>();  // a session may outlive static objects
    return sessions;
}

[[noreturn]] void refuse_callback() {
    throw Error(kInUse, "a callback cannot use the connection that is calling it", {},
                "Give it one of its own, from connection.duplicate().");
}

}  // namespace

Session::Turn::Turn(Session& session) : hold_(session), session_(session) {
    if (session.is_closed()) throw Error(kClosed, "the connection is closed");
    if (std::exchange(session.is_in_turn_, true)) refuse_callback();
    session.turn_start_ = session.last_report_ = Clock::now();
}

Session::Turn::~Turn() {
    session_.end_progress();
    session_.is_in_turn_ = false;
}

Session::ResultSlot Session::Turn::keep(Result result) const {
    return session_.results_.insert(session_.results_.end(), std::move(result));
}

Session::Session(nb::object database, nb::handle on_notice)
    : database_(std::move(database)), connection_(nb::cast<Database&>(database_).connect()) {
    connection_->on_progress([this](double done) { report_progress(done); });
    connection_->on_notice([notify = Callback(*this, on_notice)](auto severity, auto message) {
        notify.with([&](nb::handle handler) { handler(severity, message); });
    });
    all_sessions().insert(this);
}

Session::~Session() {
    all_sessions().erase(this);
    destroy_engine_objects();
}

void Session::close() {
    if (is_inherited()) return destroy_engine_objects();
    const Hold hold(*this);
    if (is_in_turn_) refuse_callback();
    destroy_engine_objects();
}

void Session::destroy_engine_objects() noexcept {
    const nb::object database = std::move(database_);
    std::optional<Connection> connection = std::exchange(connection_, std::nullopt);
    std::list<Result> results = std::move(results_);
    discarded_.clear();
    const WithoutGil released;
    results.clear();
    connection.reset();
}

nb::object Session::database() {
    const Turn turn(*this);
    return database_;
}

void Session::lock() {
    // The lock may belong to a thread that the child does not have.
    if (is_inherited()) {
        throw Error(kInherited, "the connection belongs to the process that this one was forked from", {},
                    "Open another in the child.");
    }
    leave_if_exiting();
    // The callback may be on a worker, which would wait for the thread that waits for it.
    if (Callback::is_calling_from(*this)) refuse_callback();
    if (owner_ != std::this_thread::get_id()) {
        for (std::chrono::milliseconds waited{}; !mutex_.try_lock(); waited += kHeartbeat) {
            const Visit visit;
            if (waited == kPatienceOfLibraries && is_library_thread()) {
                throw Error(
                    kInUse, "a result cannot be streamed while its connection runs another statement", {},
                    "Run one of them on connection.duplicate(), or gather the rows first with arrow().");
            }
            check_signals();
            leave_if_exiting();
            const WithoutGil released;
            if (mutex_.try_lock_for(kHeartbeat)) break;
        }
        owner_ = std::this_thread::get_id();
        is_cancelled_ = false;
    }
    ++depth_;
}

void Session::unlock() noexcept {
    // More may be discarded while the GIL is away.
    while (!is_in_turn_ && !discarded_.empty()) {
        std::list<Result> dropped;
        for (const ResultSlot result : std::exchange(discarded_, {}))
            dropped.splice(dropped.end(), results_, result);
        is_in_turn_ = true;
        {
            const WithoutGil released;
            dropped.clear();
        }
        is_in_turn_ = false;
    }
    if (--depth_ > 0) return;
    owner_ = {};
    mutex_.unlock();
}

void Session::discard(ResultSlot result) noexcept {
    if (is_closed()) return;
    discarded_.push_back(result);
    if (is_inherited()) return;
    if (owner_ != std::this_thread::get_id() && !mutex_.try_lock()) return;
    owner_ = std::this_thread::get_id();
    ++depth_;
    unlock();
}

void Session::cancel() noexcept {
    is_cancelled_ = true;
    if (connection_) connection_->cancel();
}

void Session::require_not_cancelled() const {
    if (is_cancelled_) throw Error(kCanceled, "canceling statement due to user request");
}

void Session::cancel_all() {
    for (Session* session : all_sessions())
        if (session->is_in_turn_) session->cancel();
}

/// After Ctrl-C, throws KeyboardInterrupt in place of the engine's error.
void Session::explain_failure(const CtrlC& ctrl_c) {
    is_cancelled_ = false;  // so that the caller can roll back
    if (!ctrl_c.was_pressed()) return;
    check_signals();
    // A callback has had the first one.
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw nb::python_error();
}

void Session::on_progress(nb::handle handler) {
    const Turn turn(*this);
    progress_.reset();
    if (!handler.is_none()) progress_.emplace(*this, handler);
}

/// The engine calls this without the GIL.
void Session::report_progress(double done) {
    require_not_cancelled();
    const Clock::time_point now = Clock::now();
    if (now - last_report_ < kHeartbeat) return;
    last_report_ = now;
    Callback::in_python(*this, check_signals);
    if (!progress_ || now - turn_start_ < kQuietTime) return;
    has_shown_progress_ = true;
    progress_->with([&](nb::handle handler) { handler(std::min(done, kNearlyDone)); });
}

void Session::end_progress() noexcept {
    if (!std::exchange(has_shown_progress_, false)) return;
    try {
        progress_->with([](nb::handle handler) { handler(1.0); });
    } catch (const Error&) {
        // The work has ended, and its own outcome is the one to report.
    }
}

}  // namespace sortie::python
