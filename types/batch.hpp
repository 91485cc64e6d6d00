#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <vector>

#include "types/row_layout.hpp"

namespace sortie::engine {

/// Some of a batch's columns.
class Columns : boost::container::small_vector<const Vector*, 8> {
public:
    // Copied, never moved: the base's moves may allocate.
    Columns() = default;
    Columns(const Columns&) = default;
    Columns& operator=(const Columns&) = default;

    using small_vector::push_back;
    using small_vector::operator[];

    operator std::span<const Vector* const>() const { return {data(), size()}; }
};

/// Up to kBatchRows rows on their way from one operator to the next.
///
/// A batch is either a set of vectors or a list of packed rows. Packed rows are decoded a column at
/// a time, and only when the column is read, so rows that are merely passed on are never decoded.
class Batch {
public:
    Batch(std::span<const Type> types, Context& context);

    std::size_t size() const { return size_; }
    std::size_t column_count() const { return columns_.size(); }
    const Vector& column(std::size_t i) {
        if (columns_[i] == nullptr) decode(i);
        return *columns_[i];
    }
    /// Every column.
    std::span<const Vector* const> columns();
    Columns columns_at(std::span<const std::size_t> positions);

    /// Null unless the batch is packed rows. Column i is then field fields()[i] of the layout.
    const RowLayout* layout() const { return layout_; }
    std::span<const std::size_t> fields() const { return fields_; }
    std::span<const RowPointer> rows() const { return rows_; }

    // For the operator that owns the batch. What it lends must stay valid until it refills the batch.

    void set_rows(std::span<const RowPointer> rows, const RowLayout& layout,
                  std::span<const std::size_t> fields);
    /// Starts a batch of vectors. Each column must then be filled or lent.
    void set_size(std::size_t size);
    /// The batch's own vector for column i, for the caller to reset and fill.
    Vector& fill(std::size_t i) {
        columns_[i] = &own_[i];
        return own_[i];
    }
    /// For an operator that learns the size last: every column is what was put into fill().
    void set_filled(std::size_t size);
    void lend(std::size_t i, const Vector& vector) { columns_[i] = &vector; }
    /// Becomes the chosen rows of another batch with the same columns, which must outlive the use.
    void select(Batch& source, Selection rows);

private:
    void decode(std::size_t i);

    std::size_t size_ = 0;
    std::vector<const Vector*> columns_;  // null until decoded
    std::vector<Vector> own_;
    const RowLayout* layout_ = nullptr;
    std::span<const std::size_t> fields_;
    std::span<const RowPointer> rows_;
    Array<RowPointer> selected_rows_;
};

}  // namespace sortie::engine
