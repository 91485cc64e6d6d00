// Equality alone, which is quicker to tell than order. NULLs are the caller's business.
#pragma once

#include "types/ordering.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {

/// Two words that, with its length, tell a short text from every other.
struct ShortText {
    static constexpr std::size_t kLongest = 16;

    /// Lengths vary without pattern, so this has no branch. It reads four overlapping pieces of four bytes,
    /// or three of one, and nothing outside the text.
    [[gnu::always_inline]] explicit ShortText(std::string_view text) {
        static constexpr std::array<std::byte, 4> kZeros{};
        const std::size_t size = text.size();
        const auto or_zeros = [&](std::size_t mask) {
            return std::bit_cast<const std::byte*>((std::bit_cast<std::size_t>(text.data()) & mask) |
                                                   (std::bit_cast<std::size_t>(kZeros.data()) & ~mask));
        };
        const std::size_t if_long = -std::size_t{size >= 4};
        const std::size_t if_tiny = -std::size_t{size - 1 < 3};

        const std::byte* pieces = or_zeros(if_long);
        const std::size_t last = (size - 4) & if_long;
        const std::size_t inset = size / 8 * 4;
        const std::byte* bytes = or_zeros(if_tiny);
        first = std::uint64_t{load<std::uint32_t>(pieces)} << 32 | load<std::uint32_t>(pieces + inset);
        second = std::uint64_t{load<std::uint32_t>(pieces + last)} << 32 |
                 load<std::uint32_t>(pieces + last - inset);
        second |= std::to_integer<std::uint64_t>(bytes[0]) << 16 |
                  std::to_integer<std::uint64_t>(bytes[size / 2 & if_tiny]) << 8 |
                  std::to_integer<std::uint64_t>(bytes[(size - 1) & if_tiny]);
    }

    std::uint64_t difference(ShortText other) const {
        return (first ^ other.first) | (second ^ other.second);
    }

    std::uint64_t first;
    std::uint64_t second;
};

/// As compare_as(type, a, b) == 0.
template <class T>
[[gnu::always_inline]] inline bool are_equal([[maybe_unused]] Type type, T a, T b) {
    if constexpr (std::is_integral_v<T>) {
        return a == b;
    } else if constexpr (std::is_same_v<T, std::string_view>) {
        if (has_structure(type)) [[unlikely]]
            return compare_structures(type, a, b) == 0;
        if (std::max(a.size(), b.size()) > ShortText::kLongest) return a == b;
        return (ShortText(a).difference(ShortText(b)) | (a.size() ^ b.size())) == 0;
    } else if constexpr (std::is_same_v<T, Numeric>) {
        return a.scale == b.scale ? a.coefficient == b.coefficient : compare(a, b) == 0;
    } else {
        return compare(a, b) == 0;
    }
}

}  // namespace sortie::engine
