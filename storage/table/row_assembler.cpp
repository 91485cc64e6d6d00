#include "storage/table/row_assembler.hpp"

#include <numeric>

namespace sortie::engine {

std::span<const RowPointer> RowAssembler::assemble(ColumnSource& source, Selection rows) {
    if (columns_.empty()) {
        vectors_.reserve(layout_.fields().size());
        for (const Field& field : layout_.fields())
            columns_.push_back(&vectors_.emplace_back(field.type, bytes_.context()));
    }
    for (const Field& field : layout_.fields()) {
        Vector& vector = vectors_[field.index];
        if (wanted_.contains(field)) {
            source.read(field.index, rows, vector);
        } else if (vector.size() < rows.size()) {
            vector.fill({}, rows.size());
        }
    }

    std::array<std::uint32_t, kBatchRows> sizes;
    layout_.measure(columns_, all_rows(rows.size()), sizes.data());
    bytes_.clear();
    bytes_.resize(std::reduce(sizes.begin(), sizes.begin() + std::ssize(rows), std::size_t{0}));
    rows_.resize(rows.size());
    std::byte* next = bytes_.data();
    for (std::size_t i = 0; i < rows.size(); next += sizes[i++]) rows_[i] = next;
    layout_.encode(columns_, all_rows(rows.size()), rows_.data());
    return {rows_.data(), rows_.size()};
}

}  // namespace sortie::engine
