#pragma once

#include "executor/runtime/row_packer.hpp"
#include "executor/sort/key_buffer.hpp"
#include "executor/sort/row_order.hpp"
#include "types/batch_size.hpp"

namespace sortie::engine {

/// A view of some of a sort's output: packed rows, or the words of a sort that has no rows.
struct SortedRows {
    /// A batch's rows side by side. Each column that is decoded is a pass over them, which is slow while
    /// every row is on a page of its own.
    struct Copies {
        explicit Copies(Context& context) : bytes(context, kBytesPerBatch), rows(context, kBatchRows) {}

        Array<std::byte> bytes;
        Array<RowPointer> rows;
    };

    std::span<const RowPointer> rows;
    SortedKeys keys;
    /// The rows' average size, if they lie all over more memory than the cache holds.
    std::size_t scattered_bytes = 0;

    std::size_t size() const { return rows.size() + keys.words.size() + keys.nulls; }
    SortedRows part(std::size_t begin, std::size_t end) const;
    /// The first position from `position` on at which `groups` tells a row from the one before it, or the
    /// end. It may pass over some, but always over the same ones.
    std::size_t next_group(std::size_t position, const RowOrder& groups) const;

    /// Moves the first rows into `batch`, by way of `copies` if there are any. False if there are no rows.
    bool take(const RowPacker& packer, Batch& batch, Copies* copies = nullptr);
};

}  // namespace sortie::engine
