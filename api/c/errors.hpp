#pragma once

// Between exceptions and the errors that C returns.

#include "session/host/host_failure.hpp"
#include "sortie/error.hpp"
#include "sortie/sortie.h"

#include <span>

namespace sortie::c {

/// Inside a catch block.
sortie_error* current_error();
/// Throws what a callback returned, if anything, and frees it.
void raise(sortie_error* error);

template <class Work>
sortie_error* reporting(const Work& work) {
    try {
        engine::with_errors_only(work);
        return nullptr;
    } catch (const std::exception&) {
        return current_error();
    }
}

[[noreturn]] void fail_null_pointer();

template <class T>
T* given(T* pointer) {
    if (pointer == nullptr) fail_null_pointer();
    return pointer;
}

template <class T>
std::span<T> given(T* items, std::size_t count) {
    return count == 0 ? std::span<T>() : std::span(given(items), count);
}

/// Sets *out to a new handle, or to null on failure.
template <class Handle, class Make>
sortie_error* making(Handle** out, const Make& make) {
    return reporting([&] {
        *given(out) = nullptr;
        *out = new Handle{make()};
    });
}

}  // namespace sortie::c
