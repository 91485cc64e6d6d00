#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <vector>

#include "types/column_source.hpp"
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
/// A batch is either a list of packed rows or a set of columns. A column may be a vector, or only say where
/// its values are. Those are fetched when it is read, and packed rows decoded a column at a time, so rows
/// that are merely passed on, or are dropped further up, are never copied.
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
    /// Starts a batch of vectors. Each column must then be filled, lent or referred.
    void set_size(std::size_t size);
    /// The batch's own vector for column i, for the caller to reset and fill.
    Vector& fill(std::size_t i) {
        columns_[i] = &own_[i];
        return own_[i];
    }
    /// For an operator that learns the size last: every column is what was put into fill().
    void set_filled(std::size_t size);
    void lend(std::size_t i, const Vector& vector) { columns_[i] = &vector; }
    /// Column i is these rows, in any order, of another batch's column. Both must outlive the use.
    void refer(std::size_t i, Batch& source, std::size_t column, Selection rows);
    /// Column i is this field of these rows, which must outlive the use.
    void refer(std::size_t i, const Field& field, std::span<const RowPointer> rows);
    /// Column i is these rows of a stored column. Both must outlive the use.
    void refer(std::size_t i, ColumnSource& source, std::size_t column, Selection rows);

    /// Becomes the chosen rows of another batch with the same columns, which must outlive the use.
    void select(Batch& source, Selection rows);

private:
    /// A batch or a source with its column and rows, or else a field with its packed rows.
    struct Origin {
        Batch* batch = nullptr;
        std::size_t column = 0;
        const RowIndex* rows = nullptr;
        const Field* field = nullptr;
        const RowPointer* packed = nullptr;
        ColumnSource* source = nullptr;
        bool was_read = false;
    };

    void decode(std::size_t i);
    /// Makes `out` some rows of column i, without fetching the others.
    void read(std::size_t i, Selection rows, Vector& out);
    void read_stored(std::size_t i, Selection rows, Vector& out);

    std::size_t size_ = 0;
    std::vector<const Vector*> columns_;  // null until decoded
    std::vector<Vector> own_;
    const RowLayout* layout_ = nullptr;
    std::span<const std::size_t> fields_;
    std::span<const RowPointer> rows_;
    Array<RowPointer> selected_rows_;
    Array<RowIndex> selection_;
    std::vector<Origin> origins_;
};

}  // namespace sortie::engine
