#pragma once

#include "executor/runtime/row_packer.hpp"

namespace sortie::engine {

/// Rows on their way into a table or an index, packed back to back.
class PackedRows {
public:
    /// Keeps the first columns of each batch, which have these types.
    PackedRows(std::span<const Type> types, Context& context) : packer_(types), bytes_(context) {}

    void append(Batch& batch);
    void clear() { bytes_.clear(); }

    const RowLayout& layout() const { return packer_.layout(); }
    std::size_t bytes() const { return bytes_.size(); }

    /// Calls visit(row, position) for each row in turn.
    template <class Visit>
    void for_each(Visit visit) const {
        std::size_t position = 0;
        for (RowPointer row = bytes_.begin(); row != bytes_.end(); row += layout().size_of(row)) {
            visit(row, position++);
        }
    }

private:
    RowPacker packer_;
    Array<std::byte> bytes_;
};

}  // namespace sortie::engine
