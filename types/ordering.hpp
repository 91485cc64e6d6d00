#pragma once

// PostgreSQL's order and equality for every form. NULLs are the caller's business.

#include <endian.h>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <array>
#include "types/value.hpp"

namespace sortie::engine {

struct Direction {
    bool descending = false;
    bool nulls_first = false;
    bool operator==(const Direction&) const = default;
    Direction reversed() const { return {!descending, !nulls_first}; }
    /// What follows a key in SQL, leaving out the defaults.
    std::string_view suffix() const {
        if (descending) return nulls_first ? " DESC" : " DESC NULLS LAST";
        return nulls_first ? " NULLS FIRST" : "";
    }
};

inline int compare(std::int64_t a, std::int64_t b) { return (a > b) - (a < b); }

/// NaN equals itself and is above everything else; -0 equals 0.
inline int compare(double a, double b) {
    if (std::isunordered(a, b)) [[unlikely]]
        return std::isnan(a) - std::isnan(b);
    return (a > b) - (a < b);
}

/// How many of the first `size` bytes agree. Most texts differ too soon for a call to memcmp to pay.
inline std::size_t matching_bytes(const char* a, const char* b, std::size_t size) {
    std::size_t at = 0;
    for (std::uint64_t left = 0, right = 0; at + sizeof left <= size; at += sizeof left) {
        std::memcpy(&left, a + at, sizeof left);
        std::memcpy(&right, b + at, sizeof right);
        if (left != right) return at + static_cast<std::size_t>(std::countr_zero(le64toh(left ^ right))) / 8;
    }
    while (at < size && a[at] == b[at]) ++at;
    return at;
}

inline int compare(std::string_view a, std::string_view b) {
    const std::size_t size = std::min(a.size(), b.size());
    const std::size_t at = matching_bytes(a.data(), b.data(), size);
    if (at == size) return (a.size() > size) - (b.size() > size);
    return static_cast<unsigned char>(a[at]) - static_cast<unsigned char>(b[at]);
}

/// Element by element, NULLs last.
int compare_arrays(TypeId element, std::string_view a, std::string_view b);
/// For a type that has_structure().
int compare_structures(Type type, std::string_view a, std::string_view b);

/// Like compare(), but knows that some bytes have a structure.
template <class T>
inline int compare_as([[maybe_unused]] Type type, T a, T b) {
    if constexpr (std::is_same_v<T, std::string_view>) {
        if (has_structure(type)) [[unlikely]]
            return compare_structures(type, a, b);
    }
    return compare(a, b);
}

int compare_values(Type type, const Value& a, const Value& b);

inline constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

/// An unsigned word that compares exactly as the value does.
inline std::uint64_t order_prefix(std::int64_t value) { return static_cast<std::uint64_t>(value) ^ kSignBit; }

inline std::uint64_t order_prefix(double value) {
    if (std::isnan(value)) [[unlikely]]
        return ~std::uint64_t{0};
    const auto bits = std::bit_cast<std::int64_t>(value + 0.0);  // adding 0 turns -0 into 0
    return static_cast<std::uint64_t>(bits) ^ (static_cast<std::uint64_t>(bits >> 63) | kSignBit);
}

/// Never larger for a value that comes earlier. Not for structures.
template <class T>
std::uint64_t leading_word(T value) {
    if constexpr (std::is_same_v<T, std::string_view>) {
        std::array<char, sizeof(std::uint64_t)> bytes{};
        value.copy(bytes.data(), bytes.size());
        return be64toh(std::bit_cast<std::uint64_t>(bytes));
    } else {
        return order_prefix(value);
    }
}

/// Those that compare equal hash alike.
std::uint64_t hash_structure(Type type, std::string_view value);

}  // namespace sortie::engine
