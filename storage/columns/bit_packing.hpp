// Numbers of `width` bits each, with no gaps.
//
// They are dealt in turn to four lanes, and each lane fills 64-bit words from the low end. The lanes' words
// lie side by side. So four neighbours always have the same shift, which any processor's vector instructions
// can do at once, and yet one number is found with two loads. After Afroozeh and Boncz, "The FastLanes
// Compression Layout" (2023).
#pragma once

#include "types/row_layout.hpp"

namespace sortie::engine {

inline constexpr std::size_t kLanes = 4;
inline constexpr std::size_t kWordBits = 64;
/// A word of each lane.
inline constexpr std::size_t kLaneRowBytes = kLanes * sizeof(std::uint64_t);

inline unsigned width_of(std::uint64_t largest) { return static_cast<unsigned>(std::bit_width(largest)); }

inline std::size_t packed_bytes(std::size_t count, unsigned width) {
    return ((count + kLanes - 1) / kLanes * width + kWordBits - 1) / kWordBits * kLaneRowBytes;
}

/// Appends each value less `base`.
void pack_bits(std::span<const std::int64_t> values, std::int64_t base, unsigned width,
               Array<std::byte>& out);
/// The other way round.
void unpack_bits(const std::byte* packed, std::int64_t base, unsigned width, std::span<std::int64_t> out);

/// Where one number lies. Its width is not 0.
struct PackedPlace {
    PackedPlace(std::size_t position, unsigned bits)
        : width(bits),
          shift(position / kLanes * width % kWordBits),
          offset(position / kLanes * width / kWordBits * kLaneRowBytes +
                 position % kLanes * sizeof(std::uint64_t)),
          to_second(shift + width > kWordBits ? kLaneRowBytes : 0) {}

    std::size_t bytes() const { return to_second + sizeof(std::uint64_t); }
    /// `first` points at `offset`.
    std::uint64_t read(const std::byte* first) const {
        const std::uint64_t bits = load<std::uint64_t>(first) >> shift |
                                   load<std::uint64_t>(first + to_second) << 1 << (kWordBits - 1 - shift);
        return bits & ~std::uint64_t{0} >> (kWordBits - width);
    }

    std::size_t width;
    std::size_t shift;
    std::size_t offset;
    std::size_t to_second;
};

}  // namespace sortie::engine
