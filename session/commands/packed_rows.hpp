#pragma once

#include "executor/runtime/row_packer.hpp"

namespace sortie::engine {

/// Rows on their way into a table or an index, packed back to back.
class PackedRows {
public:
    /// Keeps the first columns of each batch, which have these types.
    PackedRows(std::span<const Type> types, Context& context) : packer_(types), bytes_(context) {}

    /// Takes rows from `first` on, until they come to kBytesPerBatch. Returns where it stopped.
    std::size_t append(Batch& batch, std::size_t first);
    void clear() { bytes_.clear(); }

    const RowLayout& layout() const { return packer_.layout(); }
    std::span<const std::byte> bytes() const { return bytes_.span(); }

    /// Calls visit(row, position) for each row in turn.
    template <class Visit>
    void for_each(Visit visit) const {
        std::size_t position = 0;
        for (RowPointer row = bytes_.begin(); row != bytes_.end(); row += layout().size_of(row)) {
            visit(row, position++);
        }
    }

    /// The same for the rows of a batch, which are packed a few at a time.
    template <class Visit>
    void for_each_of(Batch& batch, Visit visit) {
        if (packer_.is_packed_already(batch)) {
            for (std::size_t i = 0; i < batch.size(); ++i) visit(batch.rows()[i], i);
            return;
        }
        for (std::size_t first = 0, end = 0; first < batch.size(); first = end) {
            clear();
            end = append(batch, first);
            for_each([&](RowPointer row, std::size_t i) { visit(row, first + i); });
        }
    }

private:
    RowPacker packer_;
    Array<std::byte> bytes_;
};

}  // namespace sortie::engine
