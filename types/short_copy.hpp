#pragma once

#include <cstring>

namespace sortie::engine {

/// memcpy, without the call for the sizes that most texts and rows have. Two copies of a fixed size,
/// one from each end, cover every size up to twice theirs.
inline void copy_short(void* to, const void* from, std::size_t bytes) {
    const auto copy_ends = [=](std::size_t part) {
        std::memcpy(to, from, part);
        std::memcpy(static_cast<char*>(to) + bytes - part, static_cast<const char*>(from) + bytes - part,
                    part);
    };
    if (bytes > 32) {
        std::memcpy(to, from, bytes);
    } else if (bytes >= 16) {
        copy_ends(16);
    } else if (bytes >= 8) {
        copy_ends(8);
    } else if (bytes >= 4) {
        copy_ends(4);
    } else if (bytes >= 2) {
        copy_ends(2);
    } else if (bytes == 1) {
        copy_ends(1);
    }
}

}  // namespace sortie::engine
