#pragma once

// Living inside CPython: its lock, its forks and its exit.

#include <nanobind/nanobind.h>

namespace sortie::python {

namespace nb = nanobind;

/// Called once, on import.
void watch_interpreter();

bool is_main_thread();
/// Grows in the child of each fork().
int fork_count();

/// CPython ends a daemon thread that asks for the GIL too late by unwinding its stack, which aborts the
/// process if C++ is on it. So the exit waits for every Visit to end, and turns new ones away.
class Visit {
public:
    Visit();
    Visit(const Visit&) = delete;
    ~Visit();
};

/// `hurry` is called again and again, until the visits have ended or patience has.
void end_visits(void (*hurry)());
/// Throws SystemExit, which ends a thread quietly, in one that is turned away.
void leave_if_exiting();
/// Runs Python's signal handlers, and throws what they raise.
void check_signals();

/// Lets other threads run, unless this one might not get the GIL back.
class WithoutGil {
public:
    WithoutGil();
    WithoutGil(const WithoutGil&) = delete;
    ~WithoutGil();

private:
    Visit visit_;
    PyThreadState* state_;
};

/// A reference that any thread may drop, with or without the GIL.
class Owned {
public:
    explicit Owned(nb::object object) : object_(std::move(object)) {}
    Owned(const Owned&) = delete;
    ~Owned();

    /// Needs the GIL.
    nb::object& get() { return object_; }

private:
    nb::object object_;
};

/// Takes over what a call of Python's C interface returned, or throws what it raised.
inline nb::object checked(PyObject* made) {
    if (made == nullptr) throw nb::python_error();
    return nb::steal(made);
}

}  // namespace sortie::python
