#include "types/batch.hpp"

namespace sortie::engine {

Batch::Batch(std::span<const Type> types, Context& context)
    : columns_(types.size()), selected_rows_(context) {
    own_.reserve(types.size());
    for (const Type type : types) own_.emplace_back(type, context);
}

std::span<const Vector* const> Batch::columns() {
    for (std::size_t i = 0; i < columns_.size(); ++i) column(i);
    return columns_;
}

Columns Batch::columns_at(std::span<const std::size_t> positions) {
    Columns chosen;
    for (const std::size_t position : positions) chosen.push_back(&column(position));
    return chosen;
}

void Batch::set_rows(std::span<const RowPointer> rows, const RowLayout& layout,
                     std::span<const std::size_t> fields) {
    set_size(rows.size());
    rows_ = rows;
    layout_ = &layout;
    fields_ = fields;
}

void Batch::set_size(std::size_t size) {
    size_ = size;
    layout_ = nullptr;
    std::ranges::fill(columns_, nullptr);
}

void Batch::set_filled(std::size_t size) {
    set_size(size);
    for (std::size_t i = 0; i < columns_.size(); ++i) fill(i);
}

void Batch::select(Batch& source, Selection rows) {
    if (source.layout_ != nullptr) {
        selected_rows_.clear();
        selected_rows_.resize(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) selected_rows_[i] = source.rows_[rows[i]];
        return set_rows(selected_rows_.span(), *source.layout_, source.fields_);
    }
    set_size(rows.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) fill(i).gather(source.column(i), rows);
}

void Batch::decode(std::size_t i) {
    layout_->fields()[fields_[i]].decode(rows_, own_[i]);
    columns_[i] = &own_[i];
}

}  // namespace sortie::engine
