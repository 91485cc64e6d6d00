#pragma once

#include <array>
#include <span>
#include "types/batch.hpp"

namespace sortie::engine {

/// The key columns of one batch, and their hash for each row. Values that compare equal hash alike.
class HashedKeys {
public:
    /// Each level of partitioning uses another seed, so that it splits what the level above kept together.
    void assign(Batch& batch, std::span<const std::size_t> positions, std::uint64_t seed = 0);

    std::span<const Vector* const> columns() const { return columns_; }
    std::span<const std::uint64_t> hashes() const { return {hashes_.data(), rows_}; }
    std::uint64_t hash(std::size_t row) const { return hashes_[row]; }

private:
    Columns columns_;
    std::size_t rows_ = 0;
    std::array<std::uint64_t, kBatchRows> hashes_;
};

/// By the high bits, since the low ones choose the bucket.
inline std::size_t partition_of(std::uint64_t hash, std::size_t partitions) {
    return (hash >> 32) * partitions >> 32;
}

}  // namespace sortie::engine
