#pragma once

#include "executor/runtime/row_packer.hpp"
#include "executor/sort/key_buffer.hpp"
#include "executor/sort/row_order.hpp"

namespace sortie::engine {

/// A view of some of a sort's output: packed rows, or the words of a sort that has no rows.
struct SortedRows {
    std::span<const RowPointer> rows;
    SortedKeys keys;
    /// The rows' average size, if they lie all over more memory than the cache holds.
    std::size_t scattered_bytes = 0;

    std::size_t size() const { return rows.size() + keys.words.size() + keys.nulls; }
    SortedRows part(std::size_t begin, std::size_t end) const;
    /// The first position from `position` on at which `groups` tells a row from the one before it, or the
    /// end. It may pass over some, but always over the same ones.
    std::size_t next_group(std::size_t position, const RowOrder& groups) const;

    /// Moves the first rows into `batch`. False if there are none.
    bool take(const RowPacker& packer, Batch& batch);
};

}  // namespace sortie::engine
