#pragma once

// A Connection serves one thread at a time, and its results count as part of it. Python promises neither:
// threads share connections, and the collector destroys a result on any thread at any moment, even inside
// a callback of the same connection. A Session makes that safe with three rules.
//
// 1. The engine is touched only in a Turn, which holds the session's lock.
// 2. Nobody waits for that lock while holding the GIL, because its holder may need the GIL for a callback.
// 3. The session owns the results. One that Python drops is only noted, and is destroyed by the next thread
//    to let go of the lock. So a destructor never waits, and close() frees the file whatever is still alive.

#include <atomic>
#include <list>
#include <mutex>
#include <sortie/sortie.hpp>
#include <thread>

#include "callback.hpp"
#include "ctrl_c.hpp"

namespace sortie::python {

/// Unless they say otherwise, its members are used with the GIL held.
class Session {
public:
    using ResultSlot = std::list<Result>::iterator;

    /// Keeps other threads out across several turns. May nest.
    class Hold {
    public:
        explicit Hold(Session& session) : session_(session) { session.lock(); }
        Hold(const Hold&) = delete;
        ~Hold() { session_.unlock(); }

    private:
        Visit visit_;
        Session& session_;
    };

    /// The use of the engine, for one call from Python. May not nest.
    class Turn {
    public:
        /// Throws 08003 if the session is closed.
        explicit Turn(Session& session);
        ~Turn();

        Connection& connection() const { return *session_.connection_; }
        ResultSlot keep(Result result) const;

        /// Does work that may take long: other threads run meanwhile, and Ctrl-C stops it.
        template <class Work>
        auto compute(const Work& work) const {
            const CtrlC ctrl_c(session_);
            try {
                check_signals();
                const WithoutGil released;
                session_.require_not_cancelled();
                return work();
            } catch (...) {
                session_.explain_failure(ctrl_c);
                throw;
            }
        }

    private:
        Hold hold_;
        Session& session_;
    };

    /// `database` is a Database. `on_notice` is given a severity and a message.
    Session(nb::object database, nb::handle on_notice);
    Session(const Session&) = delete;
    ~Session();

    void close();
    bool is_closed() const { return !connection_; }
    nb::object database();

    void lock();
    void unlock() noexcept;
    void discard(ResultSlot result) noexcept;

    /// Safe from any thread, and in a signal handler. Needs no GIL.
    void cancel() noexcept;
    /// Throws for a cancel that came between two statements, which the engine would miss. Needs no GIL.
    void require_not_cancelled() const;
    static void cancel_all();

    /// `handler` is given the part that is done, once a call has taken a while, and 1 when it ends.
    void on_progress(nb::handle handler);

private:
    using Clock = std::chrono::steady_clock;

    bool is_inherited() const { return forks_ != fork_count(); }
    void explain_failure(const CtrlC& ctrl_c);
    void report_progress(double done);
    void end_progress() noexcept;
    void destroy_engine_objects() noexcept;

    const int forks_ = fork_count();
    nb::object database_;
    std::optional<Connection> connection_;
    std::list<Result> results_;
    std::vector<ResultSlot> discarded_;

    std::timed_mutex mutex_;
    std::thread::id owner_;
    int depth_ = 0;
    bool is_in_turn_ = false;
    std::atomic<bool> is_cancelled_ = false;

    std::optional<Callback> progress_;
    Clock::time_point turn_start_;
    Clock::time_point last_report_;
    bool has_shown_progress_ = false;
};

}  // namespace sortie::python
