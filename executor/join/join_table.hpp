// Chains the right rows of a join by their keys, where they lie.
//
// Each slot points at a chain, and its high bits are a tiny Bloom filter of the chain's hashes, so a left row
// that has no match seldom fetches anything but the slot. All workers link rows at once, since that takes one
// compare-and-swap. If the key is one integer in a small range, it is itself the slot's number: nothing is
// hashed or compared, and keys that come in order read memory in order. If few keys are spread over a larger
// range, a bit for each turns most left rows away before they are hashed.
#pragma once

#include "executor/join/join_rows.hpp"

namespace sortie::engine {

class JoinTable {
public:
    /// `right` is finished and in memory, and outlives the table.
    JoinTable(const JoinShape& join, JoinRows& right, Context& context, const Workspace& workspace);

    bool is_empty() const { return rows_ == 0; }
    /// Whether a chain has only rows of the key that it was found by.
    bool is_exact() const { return is_direct_ || join_.key_fields.empty(); }

    /// Writes the left rows that may have a match to `rows`, and their chains to `chains`. Returns how many.
    std::size_t find_chains(Batch& left, RowIndex* rows, RowPointer* chains) const;
    RowPointer next_in_chain(RowPointer row) const { return load<RowPointer>(row + join_.link_offset); }
    /// False promises that no chain is longer than one row.
    bool may_have_long_chains() const { return has_long_chains_; }

private:
    void choose_slots(PartitionedRows& rows, KeyFacts facts);
    void link_all(const PartitionedRows& rows, Context& context, const Workspace& workspace);
    void link(std::span<const RowPointer> rows);
    void note_keys(std::span<const RowPointer> rows);
    Selection rows_with_noted_key(const Vector& keys, Selection rows, RowIndex* out) const;

    const JoinShape& join_;
    std::size_t rows_;
    std::uint64_t seed_;
    bool has_null_keys_;
    bool is_direct_ = false;
    std::int64_t lowest_key_ = 0;
    bool is_large_;
    std::atomic<bool> has_long_chains_ = false;
    /// On average.
    std::size_t row_bytes_;
    Array<std::uint64_t> slots_;
    Array<std::uint64_t> key_bits_;
};

}  // namespace sortie::engine
