// Addresses take 48 bits, unless a process asks the kernel for higher ones. A hash table keeps a summary of
// the hash in the other 16, so that most wrong candidates are passed over without being fetched.
#pragma once

#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>

namespace sortie::engine {

inline constexpr int kPointerBits = 48;
inline constexpr std::uint64_t kPointerMask = (std::uint64_t{1} << kPointerBits) - 1;

/// `tag` has only high bits.
inline std::uint64_t tagged(const std::byte* pointer, std::uint64_t tag) {
    assert(std::bit_cast<std::uint64_t>(pointer) <= kPointerMask);
    return std::bit_cast<std::uint64_t>(pointer) | tag;
}

inline std::byte* pointer_in(std::uint64_t word) { return std::bit_cast<std::byte*>(word & kPointerMask); }

}  // namespace sortie::engine
