#include "formats/parquet/dictionary.hpp"

#include <xxhash.h>

#include <bit>

namespace sortie::engine::parquet {
namespace {

constexpr std::size_t kLargestDictionary = kMiB;  // a reader holds it for as long as it reads the chunk
constexpr std::size_t kMostDistinct = 32 * kKiB;  // the table stays in the processor's cache
constexpr std::size_t kFewestUses = 4;            // with fewer, compression does as well

// Drawn from kMostDistinct, so many values would have about 260 repeats, and not 128.
constexpr std::size_t kTrialDistinct = 4096;
constexpr std::size_t kTrialValues = kTrialDistinct + 128;

std::uint64_t dictionary_hash(std::uint64_t key) { return key * 0x9E3779B97F4A7C15; }
std::uint64_t dictionary_hash(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }

}  // namespace

bool Dictionary::build(std::span<const Segment> segments, std::size_t width, double bits_each,
                       bool is_unlikely) {
    std::size_t values = 0;
    for (const Segment& segment : segments) values += segment.values;
    const auto saves_room = [&](std::size_t distinct) {
        const double entry_bits = width > 0 ? 8 * static_cast<double>(width) : bits_each;
        const double share = static_cast<double>(distinct) / static_cast<double>(values);
        return static_cast<double>(std::bit_width(distinct - 1)) + entry_bits * share < bits_each;
    };
    std::size_t most = std::min(values / kFewestUses, kMostDistinct);
    while (most > 0 && !saves_room(most)) most = std::bit_floor(most - 1);
    if (most == 0) return false;

    slots_.assign(std::bit_ceil(4 * most), 0);
    plain_.clear();
    positions_.clear();
    positions_.resize(values);
    if (width == sizeof(std::uint32_t)) return build_of<std::uint32_t>(segments, width, most, is_unlikely);
    if (width == sizeof(std::uint64_t)) return build_of<std::uint64_t>(segments, width, most, is_unlikely);
    return build_of<std::string_view>(segments, width, most, is_unlikely);
}

template <class Key>
bool Dictionary::build_of(std::span<const Segment> segments, std::size_t width, std::size_t most,
                          bool is_unlikely) {
    Array<Key> key_room(plain_.context(), most);
    Key* const keys = key_room.data();
    std::uint32_t* const slots = slots_.data();
    const std::size_t mask = slots_.size() - 1;
    const int shift = std::countl_zero(mask);
    std::uint32_t* next = positions_.data();
    size_ = 0;
    const auto admit = [&](Key key) {
        if (size_ == most) return false;
        if (is_unlikely && size_ == kTrialDistinct && next < positions_.data() + kTrialValues) return false;
        keys[size_++] = key;
        if constexpr (std::is_same_v<Key, std::string_view>) {
            if (plain_.size() + key.size() > kLargestDictionary) return false;
            if (width == 0) plain_.append_fixed(static_cast<std::uint32_t>(key.size()));
            plain_.append(key);
        } else {
            plain_.append_fixed(key);
        }
        return true;
    };
    const auto add = [&](Key key) {
        std::size_t slot = dictionary_hash(key) >> shift;
        while (slots[slot] != 0 && keys[slots[slot] - 1] != key) slot = (slot + 1) & mask;
        if (slots[slot] == 0) [[unlikely]] {
            if (!admit(key)) return false;
            slots[slot] = static_cast<std::uint32_t>(size_);
        }
        *next++ = slots[slot] - 1;
        return true;
    };
    return std::ranges::all_of(
        segments, [&](const Segment& segment) { return all_plain_values<Key>(segment.plain, width, add); });
}

}  // namespace sortie::engine::parquet
