#pragma once

#include <array>

#include "types/batch.hpp"

namespace sortie::engine {

/// The key columns of one batch, and their hash for some rows. Values that compare equal hash alike.
class HashedKeys {
public:
    /// Each level of partitioning uses another seed, so that it splits what the level above kept together.
    void assign(Batch& batch, std::span<const std::size_t> positions, Selection rows, std::uint64_t seed);

    std::span<const Vector* const> columns() const { return columns_; }
    /// By row of the batch.
    const std::uint64_t* hashes() const { return hashes_.data(); }

private:
    void mix_in_columns(Selection rows);

    Columns columns_;
    std::array<std::uint64_t, kBatchRows> hashes_;
};

/// Compares each of a batch's `rows` with the packed row beside it, a key at a time. NULLs are equal.
/// Sets differs[i] for the i'th pair, and returns whether any does.
bool compare_keys(std::span<const Vector* const> keys, std::span<const Field> fields, Selection rows,
                  const RowPointer* packed, bool* differs);

}  // namespace sortie::engine
