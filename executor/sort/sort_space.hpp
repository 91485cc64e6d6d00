#pragma once

#include <algorithm>

#include "memory/allowance.hpp"
#include "memory/block_cache.hpp"
#include "memory/budget.hpp"

namespace sortie::engine {

/// How one thread of a sort divides its allowance.
class SortSpace {
public:
    SortSpace(Budget& budget, std::size_t cap) : allowance_(budget, cap) {}

    /// Each of the two buffers through which a run is written.
    std::size_t write_buffer_bytes() const {
        return BlockCache::round_down(std::clamp(allowance_.granted() / 32, 2 * kKiB, 256 * kKiB));
    }
    /// What blocks and arrays may really take.
    std::size_t physical_room() const { return allowance_.granted() - 2 * write_buffer_bytes(); }

    /// Asks for enough to hold `bytes` of rows and arrays, and returns how much may be held. This
    /// leaves slack for the ends of blocks, so that whether a sort spills never depends on their sizes.
    std::size_t room_for(std::size_t bytes) {
        // Twice as much lets the next block double.
        if (2 * bytes > allowance_.granted()) allowance_.grow_to(2 * bytes);
        return physical_room() - allowance_.granted() / 16;
    }

    Allowance& allowance() { return allowance_; }

private:
    Allowance allowance_;
};

}  // namespace sortie::engine
