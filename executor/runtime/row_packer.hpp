#pragma once

#include <array>
#include <vector>

#include "types/batch.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

using RowSizes = std::array<std::uint32_t, kBatchRows>;

/// Turns some columns of a batch into packed rows. If the batch already is such rows, as when a
/// whole table is sorted, their bytes are copied and nothing is decoded.
class RowPacker {
public:
    /// `types` are those of the batch's columns. `may_be_short` is for the RowLayout.
    RowPacker(std::span<const Type> types, std::vector<std::size_t> columns,
              std::span<const std::size_t> may_be_short = {});
    explicit RowPacker(std::span<const Type> types) : RowPacker(types, first_positions(types.size())) {}

    const RowLayout& layout() const { return layout_; }
    const std::vector<Type>& types() const { return types_; }

    void measure(Batch& batch, Selection rows, std::uint32_t* sizes) const;
    /// Writes rows[i], which measured sizes[i], to targets[i].
    void pack(Batch& batch, Selection rows, const std::uint32_t* sizes, std::byte* const* targets) const;
    /// Makes `batch`, which has types(), present rows packed by this packer.
    void present(std::span<const RowPointer> rows, Batch& batch) const {
        batch.set_rows(rows, layout_, fields_);
    }

    /// Whether the batch's rows are what pack() would make of them.
    bool is_packed_already(const Batch& batch) const;

private:
    std::vector<std::size_t> columns_;
    std::vector<std::size_t> fields_;
    std::vector<Type> types_;
    RowLayout layout_;
};

}  // namespace sortie::engine
