#include "executor/runtime/row_packer.hpp"
#include "types/short_copy.hpp"

namespace sortie::engine {

RowPacker::RowPacker(std::span<const Type> types, std::vector<std::size_t> columns,
                     std::span<const std::size_t> may_be_short)
    : columns_(std::move(columns)), fields_(first_positions(columns_.size())) {
    for (const std::size_t column : columns_) types_.push_back(types[column]);
    layout_ = RowLayout(types_, may_be_short);
}

bool RowPacker::is_packed_already(const Batch& batch) const {
    return batch.layout() != nullptr && batch.layout()->fields().size() == columns_.size() &&
           std::ranges::equal(columns_, fields_, {},
                              [&](std::size_t column) { return batch.fields()[column]; }) &&
           std::ranges::equal(batch.layout()->fields(), layout_.fields(), {}, &Field::width, &Field::width);
}

void RowPacker::measure(Batch& batch, Selection rows, std::uint32_t* sizes) const {
    if (layout_.is_fixed()) {
        std::fill_n(sizes, rows.size(), static_cast<std::uint32_t>(layout_.fixed_bytes()));
    } else if (is_packed_already(batch)) {
        const std::size_t size_offset = layout_.size_offset();
        const RowPointer* sources = batch.rows().data();
        for (const RowIndex row : rows) *sizes++ = load<std::uint32_t>(sources[row] + size_offset);
    } else {
        layout_.measure(batch.columns_at(columns_), rows, sizes);
    }
}

void RowPacker::pack(Batch& batch, Selection rows, const std::uint32_t* sizes,
                     std::byte* const* targets) const {
    if (is_packed_already(batch)) {
        const RowPointer* sources = batch.rows().data();
        for (const RowIndex row : rows) copy_short(*targets++, sources[row], *sizes++);
    } else {
        layout_.encode(batch.columns_at(columns_), rows, targets);
    }
}

}  // namespace sortie::engine
