#pragma once

#include <cstddef>

#include "memory/budget.hpp"

namespace sortie::engine {

/// How a context's blocks grow. The defaults are plain doubling.
struct BlockSizes {
    /// The first block, which is also the keeper.
    std::size_t initial = 8 * kKiB;
    /// The second block. Later ones double from here.
    std::size_t minimum = 16 * kKiB;
    /// Bounds the unused tail of the last block.
    std::size_t maximum = 8 * kMiB;
};

}  // namespace sortie::engine
