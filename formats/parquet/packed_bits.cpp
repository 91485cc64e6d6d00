#include "formats/parquet/packed_bits.hpp"

#include <array>

#include "formats/parquet/byte_reader.hpp"

namespace sortie::engine::parquet {
namespace {

/// A load gives so many bits wherever in a byte they start.
constexpr unsigned kBitsPerLoad = 57;
/// Dictionaries seldom have more than a million values.
constexpr unsigned kWidestUnrolled = 20;

inline std::uint64_t bits_at(const char* packed, std::size_t bit, unsigned width) {
    return load_at<std::uint64_t>(packed + bit / 8) >> bit % 8 & ((std::uint64_t{1} << width) - 1);
}

/// With the width known, every shift is a constant.
template <unsigned Width>
void unpack_groups(const char* __restrict packed, std::size_t groups, std::uint32_t* __restrict out) {
    for (; groups > 0; --groups, packed += Width, out += kGroupSize) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kGroupSize; ++i)
            out[i] = static_cast<std::uint32_t>(bits_at(packed, i * Width, Width));
    }
}

constexpr auto kGroupUnpackers = []<unsigned... Widths>(std::integer_sequence<unsigned, Widths...>) {
    return std::array{unpack_groups<Widths>...};
}(std::make_integer_sequence<unsigned, kWidestUnrolled + 1>());

}  // namespace

void unpack(const char* packed, unsigned width, std::size_t first, std::span<std::uint32_t> out) {
    std::size_t done = 0;
    const auto unpack_singly = [&](std::size_t end) {
        for (; done < end; ++done)
            out[done] = static_cast<std::uint32_t>(bits_at(packed, (first + done) * width, width));
    };
    if (width <= kWidestUnrolled) {
        unpack_singly(std::min(out.size(), (0 - first) % kGroupSize));
        const std::size_t groups = (out.size() - done) / kGroupSize;
        kGroupUnpackers[width](packed + (first + done) / kGroupSize * width, groups, out.data() + done);
        done += groups * kGroupSize;
    }
    unpack_singly(out.size());
}

void unpack(const char* packed, unsigned width, std::size_t first, std::span<std::uint64_t> out) {
    std::size_t bit = first * width;
    for (std::uint64_t& value : out) {
        value = width <= kBitsPerLoad
                    ? bits_at(packed, bit, width)
                    : bits_at(packed, bit, 32) | bits_at(packed, bit + 32, width - 32) << 32;
        bit += width;
    }
}

template <class Word>
void pack(std::span<const Word> values, unsigned width, std::size_t groups, ByteBuffer& out) {
    const std::size_t bytes = groups * width;
    char* next = out.extend(bytes + sizeof(std::uint64_t));
    out.resize(out.size() - sizeof(std::uint64_t));
    std::uint64_t word = 0;
    unsigned filled = 0;
    for (const std::uint64_t value : values) {
        word |= value << filled;
        if ((filled += width) < 64) continue;
        std::memcpy(std::exchange(next, next + sizeof word), &word, sizeof word);
        filled -= 64;
        word = value >> 1 >> (width - filled - 1);
    }
    std::fill(next, out.end(), 0);
    std::memcpy(next, &word, sizeof word);
}

template void pack(std::span<const std::uint32_t>, unsigned, std::size_t, ByteBuffer&);
template void pack(std::span<const std::uint64_t>, unsigned, std::size_t, ByteBuffer&);

}  // namespace sortie::engine::parquet
