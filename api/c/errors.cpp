#include "api/c/errors.hpp"

#include <memory>

#include "types/failure.hpp"

struct sortie_error {
    sortie::Error error;
};

namespace sortie::c {
namespace {

/// For when not even an error can be allocated.
sortie_error no_memory{Error(engine::sqlstate::kOutOfMemory, "out of memory")};

}  // namespace

sortie_error* current_error() {
    try {
        try {
            throw;
        } catch (const Error& error) {
            return new sortie_error{error};
        }
    } catch (const std::bad_alloc&) {
        return &no_memory;
    }
}

void raise(sortie_error* error) {
    if (error == nullptr) return;
    const std::unique_ptr<sortie_error, void (*)(sortie_error*)> owned(error, sortie_error_free);
    throw Error(error->error);
}

void fail_null_pointer() {
    throw Error(engine::sqlstate::kNullValueNotAllowed, "a pointer that is required is NULL");
}

}  // namespace sortie::c

sortie_error* sortie_error_new(const char* sqlstate, const char* message) {
    return sortie::c::reporting([&] {
        throw sortie::Error(
            sqlstate != nullptr ? sqlstate : sortie::engine::sqlstate::kExternalRoutineException,
            sortie::c::given(message));
    });
}

const char* sortie_error_sqlstate(const sortie_error* error) { return error->error.sqlstate().c_str(); }
const char* sortie_error_message(const sortie_error* error) { return error->error.what(); }
const char* sortie_error_hint(const sortie_error* error) { return error->error.hint().c_str(); }
int64_t sortie_error_position(const sortie_error* error) {
    return error->error.position() ? static_cast<int64_t>(*error->error.position()) : -1;
}
void sortie_error_free(sortie_error* error) {
    if (error != &sortie::c::no_memory) delete error;
}
