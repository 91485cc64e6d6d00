#pragma once

#include <algorithm>

#include "types/vector.hpp"

namespace sortie::engine {

/// What the texts that an operator computes for one batch should come to.
inline constexpr std::size_t kBytesPerBatch = 256 * kKiB;

/// The most rows for a batch of so many columns, so that a very wide one stays small when it is decoded.
inline std::size_t rows_per_batch(std::size_t columns) {
    return std::clamp<std::size_t>(kBytesPerBatch / (sizeof(Numeric) * columns + 1), 1, kBatchRows);
}

}  // namespace sortie::engine
