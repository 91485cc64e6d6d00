#include "storage/columns/bit_packing.hpp"

#include <array>

namespace sortie::engine {
namespace {

/// Two lanes: as wide as every 64-bit processor's vector registers.
using LanePair = std::uint64_t __attribute__((vector_size(16)));

struct LaneRow {
    LanePair low{};
    LanePair high{};

    static LaneRow read(const void* from) {
        const auto* bytes = static_cast<const std::byte*>(from);
        return {load<LanePair>(bytes), load<LanePair>(bytes + sizeof(LanePair))};
    }
    void write(void* to) const {
        store(static_cast<std::byte*>(to), low);
        store(static_cast<std::byte*>(to) + sizeof(LanePair), high);
    }

    LaneRow operator<<(std::size_t bits) const { return {low << bits, high << bits}; }
    LaneRow operator>>(std::size_t bits) const { return {low >> bits, high >> bits}; }
    LaneRow operator|(const LaneRow& other) const { return {low | other.low, high | other.high}; }
    LaneRow operator&(std::uint64_t mask) const { return {low & mask, high & mask}; }
    LaneRow operator+(std::uint64_t term) const { return {low + term, high + term}; }
};
static_assert(sizeof(LaneRow) == kLaneRowBytes);

}  // namespace

void pack_bits(std::span<const std::int64_t> values, std::int64_t base, unsigned width,
               Array<std::byte>& out) {
    if (width == 0) return;
    const std::size_t bytes = packed_bytes(values.size(), width);
    out.resize(out.size() + bytes);
    std::byte* next = out.end() - bytes;

    LaneRow word;
    std::size_t filled = 0;
    const auto add = [&](const std::int64_t* four) {
        const LaneRow numbers = LaneRow::read(four) + -static_cast<std::uint64_t>(base);
        word = word | numbers << filled;
        if ((filled += width) < kWordBits) return;
        word.write(std::exchange(next, next + kLaneRowBytes));
        filled -= kWordBits;
        word = numbers >> 1 >> (width - filled - 1);
    };
    for (; values.size() >= kLanes; values = values.subspan(kLanes)) add(values.data());
    if (!values.empty()) {
        std::array<std::int64_t, kLanes> last{base, base, base, base};
        std::ranges::copy(values, last.begin());
        add(last.data());
    }
    if (filled > 0) word.write(next);
}

void unpack_bits(const std::byte* packed, std::int64_t base, unsigned width, std::span<std::int64_t> out) {
    if (width == 0) return static_cast<void>(std::ranges::fill(out, base));
    const std::uint64_t mask = ~std::uint64_t{0} >> (kWordBits - width);
    const auto term = static_cast<std::uint64_t>(base);
    const std::size_t whole = out.size() / kLanes * kLanes;

    // Each word gives first the end of a number that the last one began, then those that lie inside it.
    LaneRow begun;
    std::size_t begun_bits = 0;
    const std::byte* next = packed;
    for (std::int64_t *to = out.data(), *end = to + whole; to != end; next += kLaneRowBytes) {
        LaneRow word = LaneRow::read(next);
        (((begun | word << begun_bits) & mask) + term).write(std::exchange(to, to + kLanes));
        word = word >> 1 >> (width - begun_bits - 1);
        for (begun_bits += kWordBits - width; begun_bits >= width && to != end; begun_bits -= width) {
            ((word & mask) + term).write(std::exchange(to, to + kLanes));
            word = word >> width;
        }
        begun = word;
    }
    for (std::size_t i = whole; i < out.size(); ++i) {
        const PackedPlace place(i, width);
        out[i] = static_cast<std::int64_t>(term + place.read(packed + place.offset));
    }
}

}  // namespace sortie::engine
