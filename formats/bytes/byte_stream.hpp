#pragma once

#include <functional>
#include <span>
#include <string_view>

namespace sortie::engine {

/// Fills some of the buffer and returns how much; 0 at the end.
using ByteSource = std::function<std::size_t(std::span<char> buffer)>;
using ByteSink = std::function<void(std::string_view bytes)>;

/// Fills the buffer unless the source ends first, and returns how much it read.
inline std::size_t read_fully(const ByteSource& source, std::span<char> buffer) {
    std::size_t size = 0;
    for (std::size_t got = 1; got > 0 && size < buffer.size(); size += got)
        got = source(buffer.subspan(size));
    return size;
}

}  // namespace sortie::engine
