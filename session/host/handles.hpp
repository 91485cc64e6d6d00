#pragma once

// The pointers by which a public object holds its inside.

#include <memory>

#include "types/failure.hpp"

namespace sortie::engine {

/// The inside of a public object that was not moved from.
template <class Pointer>
const Pointer& present(const Pointer& pointer) {
    if (pointer == nullptr)
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "the object is empty: it was moved from");
    return pointer;
}

/// The same, if it was not inherited through fork() either.
template <class Pointer>
const Pointer& alive(const Pointer& pointer) {
    present(pointer)->require_own_process();
    return pointer;
}

/// Deletes the inside of a public object, except in a forked child: see ProcessBound.
template <class Inside>
void dispose(Inside* inside) noexcept {
    if (inside != nullptr && inside->is_inherited()) return inside->close_inherited();
    delete inside;
}

template <class Inside, class... Arguments>
std::shared_ptr<Inside> make_handle(Arguments&&... arguments) {
    return {new Inside(std::forward<Arguments>(arguments)...), dispose<Inside>};
}

}  // namespace sortie::engine
