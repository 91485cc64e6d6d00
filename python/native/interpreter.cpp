#include "interpreter.hpp"

#include <pthread.h>

#include <chrono>
#include <thread>

namespace sortie::python {
namespace {

// A cancelled statement ends within 100 ms, but a Python function that it called may never return.
constexpr std::chrono::seconds kPatienceAtExit(2);

// The GIL guards these.
unsigned long main_thread = 0;
int forks = 0;
int visits = 0;
bool is_exiting = false;

bool is_turned_away() { return is_exiting && !is_main_thread(); }

}  // namespace

void watch_interpreter() {
    main_thread =
        nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
    pthread_atfork(nullptr, nullptr, [] {
        main_thread = PyThread_get_thread_ident();
        visits = 0;
        ++forks;
    });
}

bool is_main_thread() { return PyThread_get_thread_ident() == main_thread; }
int fork_count() { return forks; }

Visit::Visit() { ++visits; }
Visit::~Visit() { --visits; }

void end_visits(void (*hurry)()) {
    is_exiting = true;
    const auto deadline = std::chrono::steady_clock::now() + kPatienceAtExit;
    while (visits > 0 && std::chrono::steady_clock::now() < deadline) {
        hurry();
        const WithoutGil released;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

void leave_if_exiting() {
    if (!is_turned_away()) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error();
}

void check_signals() {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

WithoutGil::WithoutGil() : state_(is_turned_away() ? nullptr : PyEval_SaveThread()) {}

WithoutGil::~WithoutGil() {
    if (state_ != nullptr) PyEval_RestoreThread(state_);
}

Owned::~Owned() {
    const nb::handle dropped = object_.release();
    if (!dropped.is_valid() || Py_IsInitialized() == 0) return;
    const nb::gil_scoped_acquire held;
    dropped.dec_ref();
}

}  // namespace sortie::python
