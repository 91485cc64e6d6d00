#pragma once

#include "errors.hpp"

namespace sortie::python {

class Session;

/// A Python callable that the engine calls, on any thread and without the GIL.
///
/// It is held weakly, and Python keeps it alive. The collector cannot see into the engine, so a strong
/// reference to a callable that leads back to its connection would keep the database open for ever.
class Callback {
public:
    Callback(const Session& session, nb::handle callable)
        : session_(&session), reference_(std::make_shared<Owned>(nb::weakref(callable))) {}

    /// Gives `use` the callable.
    template <class Use>
    void with(const Use& use) const {
        in_python(*session_, [&] {
            const nb::object callable = reference_->get()();
            if (callable.is_none()) throw Error(kClosed, "the connection is closed");
            use(callable);
        });
    }

    /// Does `work` with the GIL. What Python raises fails the session's statement.
    template <class Work>
    static void in_python(const Session& session, const Work& work) {
        const nb::gil_scoped_acquire held;
        const Call call(session);
        try {
            work();
        } catch (const nb::python_error& raised) {
            throw CallbackError::from(raised);
        }
    }

    /// Whether this thread is inside one of the session's callbacks.
    static bool is_calling_from(const Session& session) {
        const Call* call = innermost_;
        while (call != nullptr && &call->session != &session) call = call->outer;
        return call != nullptr;
    }

private:
    struct Call {
        explicit Call(const Session& caller) : session(caller), outer(std::exchange(innermost_, this)) {}
        Call(const Call&) = delete;
        ~Call() { innermost_ = outer; }

        const Session& session;
        const Call* outer;
    };

    static inline thread_local const Call* innermost_ = nullptr;

    const Session* session_;
    std::shared_ptr<Owned> reference_;
};

}  // namespace sortie::python
