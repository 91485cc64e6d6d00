#pragma once

// Numbers with units, as PostgreSQL's settings spell them: 64MB, 1.5s.

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace sortie::engine {

struct Unit {
    std::string_view name;
    std::int64_t size;
};

struct Quantity {
    /// Smallest first.
    std::span<const Unit> units;
    /// What a number without a unit counts.
    std::int64_t bare_unit;

    /// Nothing if the text is not such a quantity.
    std::optional<double> parse(std::string_view text) const;
    /// In the largest unit that divides it.
    std::string print(std::int64_t value) const;
};

inline constexpr Unit kByteUnits[] = {
    {"B", 1}, {"kB", 1 << 10}, {"MB", 1 << 20}, {"GB", 1 << 30}, {"TB", std::int64_t{1} << 40}};
inline constexpr Unit kMillisecondUnits[] = {
    {"ms", 1}, {"s", 1000}, {"min", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}};

inline constexpr Quantity kByteQuantity{kByteUnits, 1 << 10};
inline constexpr Quantity kMillisecondQuantity{kMillisecondUnits, 1};
inline constexpr Quantity kPlainQuantity{{}, 1};

}  // namespace sortie::engine
