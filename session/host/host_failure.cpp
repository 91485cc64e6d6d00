#include "session/host/host_failure.hpp"

#include "types/failure.hpp"

namespace sortie::engine {

void rethrow_as_error() {
    if (!std::current_exception()) throw;  // not a C++ exception: the thread is being cancelled
    try {
        throw;
    } catch (const Error&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw Error(sqlstate::kOutOfMemory, "out of memory");
    } catch (const std::exception& error) {
        throw Error(sqlstate::kExternalRoutineException, error.what());
    } catch (...) {
        throw Error(sqlstate::kExternalRoutineException,
                    "a callback threw something that is not a std::exception");
    }
}

std::exception_ptr current_error() {
    try {
        rethrow_as_error();
    } catch (const std::exception&) {
        return std::current_exception();
    }
}

}  // namespace sortie::engine
