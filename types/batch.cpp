#include "types/batch.hpp"

#include <array>
#include <cassert>

namespace sortie::engine {

Batch::Batch(std::span<const Type> types, Context& context)
    : columns_(types.size()), selected_rows_(context), selection_(context) {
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
    selection_.clear();
    selection_.append(rows);
    for (std::size_t i = 0; i < columns_.size(); ++i) refer(i, source, i, selection_.span());
}

void Batch::refer(std::size_t i, Batch& source, std::size_t column, Selection rows) {
    assert(rows.size() == size_);
    origins_.resize(columns_.size());
    origins_[i] = {&source, column, rows.data()};
    columns_[i] = nullptr;
}

void Batch::refer(std::size_t i, const Field& field, std::span<const RowPointer> rows) {
    assert(rows.size() == size_);
    origins_.resize(columns_.size());
    origins_[i] = {.field = &field, .packed = rows.data()};
    columns_[i] = nullptr;
}

void Batch::refer(std::size_t i, ColumnSource& source, std::size_t column, Selection rows) {
    assert(rows.size() == size_);
    origins_.resize(columns_.size());
    origins_[i] = {.column = column, .rows = rows.data(), .source = &source};
    columns_[i] = nullptr;
}

void Batch::decode(std::size_t i) {
    const Origin origin =
        layout_ ? Origin{.field = &layout_->fields()[fields_[i]], .packed = rows_.data()} : origins_[i];
    if (origin.source != nullptr) {
        origin.source->read(origin.column, {origin.rows, size_}, own_[i]);
    } else if (origin.batch == nullptr) {
        origin.field->decode({origin.packed, size_}, own_[i]);
    } else if (origin.rows == all_rows(0).data() && origin.batch->size() == size_) {
        columns_[i] = &origin.batch->column(origin.column);
        return;
    } else {
        origin.batch->read(origin.column, {origin.rows, size_}, own_[i]);
    }
    columns_[i] = &own_[i];
}

void Batch::read(std::size_t i, Selection rows, Vector& out) {
    std::array<RowIndex, kBatchRows> traced;
    Batch* batch = this;
    while (batch->columns_[i] == nullptr && batch->layout_ == nullptr &&
           batch->origins_[i].batch != nullptr) {
        const Origin& origin = batch->origins_[i];
        if (origin.rows != all_rows(0).data()) {
            for (std::size_t at = 0; at < rows.size(); ++at) traced[at] = origin.rows[rows[at]];
            rows = {traced.data(), rows.size()};
        }
        batch = origin.batch;
        i = origin.column;
    }
    if (batch->columns_[i] != nullptr) return out.gather(*batch->columns_[i], rows);
    if (batch->layout_ == nullptr && batch->origins_[i].source != nullptr)
        return batch->read_stored(i, rows, out);

    const RowPointer* packed = batch->layout_ ? batch->rows_.data() : batch->origins_[i].packed;
    std::array<RowPointer, kBatchRows> chosen;
    for (std::size_t at = 0; at < rows.size(); ++at) chosen[at] = packed[rows[at]];
    const Field& field =
        batch->layout_ ? batch->layout_->fields()[batch->fields_[i]] : *batch->origins_[i].field;
    field.decode({chosen.data(), rows.size()}, out);
}

/// A source copies the texts that it reads. So that a join cannot make it do so without end, it is asked for
/// some rows only once, and otherwise for all.
void Batch::read_stored(std::size_t i, Selection rows, Vector& out) {
    Origin& origin = origins_[i];
    if (std::exchange(origin.was_read, true) || rows.size() > size_ / 2 ||
        std::ranges::adjacent_find(rows, std::greater_equal()) != rows.end())
        return out.gather(column(i), rows);
    std::array<RowIndex, kBatchRows> stored;
    for (std::size_t at = 0; at < rows.size(); ++at) stored[at] = origin.rows[rows[at]];
    origin.source->read(origin.column, {stored.data(), rows.size()}, out);
}

}  // namespace sortie::engine
