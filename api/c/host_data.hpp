#pragma once

#include <memory>
#include <optional>

#include "api/c/errors.hpp"

namespace sortie::c {

/// What the host registered a callback with. The last copy releases it.
using HostData = std::shared_ptr<void>;

/// Calls `work` with it. It is released even if that fails.
template <class Work>
sortie_error* registering(void* data, sortie_release release, const Work& work) {
    return reporting([&] {
        work(HostData(
            data, release != nullptr ? release : +[](void*) {}));
    });
}

inline std::optional<double> estimate_from(std::uint64_t rows) {
    return rows > 0 ? std::optional(static_cast<double>(rows)) : std::nullopt;
}

}  // namespace sortie::c
