#pragma once

#include <cstdint>

namespace sortie::engine {

__extension__ using Int128 = __int128;

/// An exact decimal of up to 38 digits: coefficient / 10^scale. 1.50 and 1.5 are equal but print differently.
/// Packed, because these 17 bytes are also its form in a row.
struct __attribute__((packed)) Numeric {
    Int128 coefficient = 0;
    std::uint8_t scale = 0;
};

/// Negative, zero or positive. NaN equals itself and is above everything else.
int compare(Numeric a, Numeric b);

/// A word that never contradicts compare(): a < b gives prefix(a) <= prefix(b), and equal values give
/// equal words. If its lowest bit is 0, only equal values share it.
std::uint64_t order_prefix(Numeric value);

}  // namespace sortie::engine
