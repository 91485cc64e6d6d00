// Numbers of `width` bits each, back to back from the lowest bit of the first byte.
#pragma once

#include <cstdint>

#include "formats/parquet/byte_buffer.hpp"

namespace sortie::engine::parquet {

/// Numbers are read with whole words, so this much memory must follow the last of them.
inline constexpr std::size_t kSlackBytes = 16;
/// So many numbers of any width end with a byte.
inline constexpr std::size_t kGroupSize = 8;

/// Fills `out` with those from the `first` on.
void unpack(const char* packed, unsigned width, std::size_t first, std::span<std::uint32_t> out);
void unpack(const char* packed, unsigned width, std::size_t first, std::span<std::uint64_t> out);

/// Appends the values, and then zeros until there are `groups` groups.
template <class Word>
void pack(std::span<const Word> values, unsigned width, std::size_t groups, ByteBuffer& out);

}  // namespace sortie::engine::parquet
