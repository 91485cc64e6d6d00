#include "formats/parquet/extremes.hpp"

#include <endian.h>

#include "types/ordering.hpp"
#include "types/short_copy.hpp"
#include "types/utf8.hpp"

namespace sortie::engine::parquet {
namespace {

constexpr std::size_t kLongestExtreme = 64;  // every reader of the file holds them all

template <class T>
std::optional<std::pair<T, T>> range_of(std::span<const Segment> segments, const auto& is_less) {
    std::optional<std::pair<T, T>> range;
    for (const Segment& segment : segments) {
        if (!range)
            all_plain_values<T>(segment.plain, sizeof(T),
                                [&](T first) { return range.emplace(first, first), false; });
        if (!range) continue;
        auto [least, greatest] = *range;
        all_plain_values<T>(segment.plain, sizeof(T), [&, &low = least, &high = greatest](T value) {
            low = is_less(value, low) ? value : low;
            high = is_less(high, value) ? value : high;
            return true;
        });
        range.emplace(least, greatest);
    }
    return range;
}

template <class T>
std::optional<Extremes> number_extremes(std::span<const Segment> segments) {
    const auto bytes_of = [](T value) {
        return std::string(reinterpret_cast<const char*>(&value), sizeof value);
    };
    if constexpr (std::is_floating_point_v<T>) {
        const auto range = range_of<T>(segments, [](T a, T b) { return compare(double{a}, double{b}) < 0; });
        // Readers disagree on where NaN belongs, and on whether the two zeros differ.
        if (!range || std::isnan(range->second)) return {};
        return Extremes{bytes_of(range->first == 0 ? -T{0} : range->first), bytes_of(range->second + T{0})};
    } else {
        const auto range = range_of<T>(segments, std::less());
        return range ? std::optional(Extremes{bytes_of(range->first), bytes_of(range->second)})
                     : std::nullopt;
    }
}

/// `flipped` is a bit of the first byte that counts the other way round, as a decimal's sign does.
std::optional<std::pair<std::string_view, std::string_view>> range_of_bytes(std::span<const Segment> segments,
                                                                            std::size_t width,
                                                                            std::uint64_t flipped) {
    // Most values differ from both extremes in their first word.
    const auto word_of = [flipped](std::string_view value) {
        std::uint64_t word = 0;
        if (value.size() >= sizeof word) {
            word = load_at<std::uint64_t>(value.data());
        } else {
            copy_short(&word, value.data(), value.size());
        }
        return be64toh(word) ^ flipped << 56;
    };
    std::optional<std::pair<std::string_view, std::string_view>> range;
    std::uint64_t low = UINT64_MAX;
    std::uint64_t high = 0;
    for (const Segment& segment : segments) {
        all_plain_values<std::string_view>(segment.plain, width, [&](std::string_view value) {
            const std::uint64_t word = word_of(value);
            if (word > low && word < high) return true;
            if (!range) range.emplace(value, value);
            if (word < low || (word == low && compare(value, range->first) < 0)) range->first = value;
            if (word > high || (word == high && compare(value, range->second) > 0)) range->second = value;
            low = std::min(low, word);
            high = std::max(high, word);
            return true;
        });
    }
    return range;
}

/// Both stay valid text if they were.
std::optional<Extremes> shortened(std::string_view least, std::string_view greatest) {
    std::size_t end = std::min(least.size(), kLongestExtreme);
    while (end > 0 && end < least.size() && is_continuation(least[end])) --end;
    Extremes extremes{std::string(least.substr(0, end)), std::string(greatest.substr(0, kLongestExtreme))};
    if (greatest.size() <= kLongestExtreme) return extremes;
    std::string& bound = extremes.greatest;
    while (!bound.empty() && static_cast<unsigned char>(bound.back()) >= INT8_MAX) bound.pop_back();
    if (bound.empty()) return {};
    ++bound.back();
    return extremes;
}

}  // namespace

std::optional<Extremes> find_extremes(const SchemaElement& leaf, std::span<const Segment> segments) {
    switch (*leaf.physical) {
        case Physical::kBoolean: return number_extremes<std::uint8_t>(segments);
        case Physical::kInt32: return number_extremes<std::int32_t>(segments);
        case Physical::kInt64: return number_extremes<std::int64_t>(segments);
        case Physical::kFloat: return number_extremes<float>(segments);
        case Physical::kDouble: return number_extremes<double>(segments);
        default: break;
    }
    if (leaf.logical.kind == Logical::Kind::kInterval || leaf.logical.kind == Logical::Kind::kJson) return {};
    const auto range =
        range_of_bytes(segments, plain_width(leaf), leaf.logical.kind == Logical::Kind::kDecimal ? 0x80 : 0);
    return range ? shortened(range->first, range->second) : std::nullopt;
}

}  // namespace sortie::engine::parquet
