#pragma once

#include <cstring>

namespace sortie::engine {

/// memcpy, without the call for the sizes that most texts and rows have. Four overlapping copies of a fixed
/// size cover every size up to four times theirs, so texts of mixed lengths seldom mispredict a branch.
inline void copy_short(void* to, const void* from, std::size_t bytes) {
    // Out of line, the parts would not be of a fixed size.
    const auto copy_quarters = [=](std::size_t part) __attribute__((always_inline)) {
        const auto copy_at = [=](std::size_t at) __attribute__((always_inline)) {
            std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, part);
        };
        const std::size_t inner = bytes / (2 * part) * part;
        copy_at(0);
        copy_at(inner);
        copy_at(bytes - part - inner);
        copy_at(bytes - part);
    };
    if (bytes >= 64) {
        std::memcpy(to, from, bytes);
    } else if (bytes >= 16) {
        copy_quarters(16);
    } else if (bytes >= 4) {
        copy_quarters(4);
    } else if (bytes >= 1) {
        copy_quarters(1);
    }
}

}  // namespace sortie::engine
