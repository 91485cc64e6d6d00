#pragma once

// The host sees only sortie::Error, whatever was thrown inside.

#include <exception>

#include "sortie/error.hpp"
#include "types/failure.hpp"

namespace sortie::engine {

/// Inside a catch block: the exception as an Error. bad_alloc is 53200, and what the host's code threw 38000.
[[noreturn]] void rethrow_as_error();
std::exception_ptr current_error();

template <class Work>
auto with_errors_only(const Work& work) -> decltype(work()) {
    try {
        return work();
    } catch (...) {
        rethrow_as_error();
    }
}

}  // namespace sortie::engine
