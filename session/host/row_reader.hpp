#pragma once

#include "sortie/result.hpp"
#include "storage/io/process_bound.hpp"
#include "types/batch.hpp"
#include "types/time_zone.hpp"

namespace sortie::engine {

/// What stands behind a Row: one position in a batch, read as C++ values.
class RowReader : public ProcessBound {
public:
    RowReader(Context& context, const TimeZone& zone) : context_(context), zone_(zone) {}

    void name_columns(std::span<const Column> columns) { columns_ = columns; }
    /// Null makes reading fail.
    void move_to(Batch* batch, std::size_t row) {
        batch_ = batch;
        row_ = row;
    }
    void move_to(std::span<const Vector* const> vectors, std::size_t row) {
        vectors_ = vectors;
        has_vectors_ = true;
        row_ = row;
    }

    std::size_t size() const {
        if (batch_ != nullptr) return batch_->column_count();
        if (!has_vectors_) fail_invalid();
        return vectors_.size();
    }
    std::size_t position_of(std::string_view name) const;
    bool is_null(std::size_t column) const { return vector(column).is_null(row_); }

    // See Row::get.
    bool get_boolean(std::size_t column) const;
    std::int64_t get_integer(std::size_t column) const;
    double get_double(std::size_t column) const;
    std::string_view get_text(std::size_t column);
    Bytes get_bytes(std::size_t column) const;
    Date get_date(std::size_t column) const;
    Timestamp get_timestamp(std::size_t column) const;
    std::chrono::microseconds get_interval(std::size_t column) const;

private:
    const Vector& vector(std::size_t column) const {
        if (column >= size()) fail_position(column);
        return batch_ != nullptr ? batch_->column(column) : *vectors_[column];
    }
    const Vector& present(std::size_t column) const {
        const Vector& values = vector(column);
        if (values.is_null(row_)) fail_null(column);
        return values;
    }

    std::string label(std::size_t column) const;
    [[noreturn]] static void fail_invalid();
    [[noreturn]] void fail_position(std::size_t column) const;
    [[noreturn]] void fail_null(std::size_t column) const;
    [[noreturn]] void fail_type(std::size_t column, std::string_view wanted) const;
    [[noreturn]] void fail_range(std::size_t column) const;

    Context& context_;
    const TimeZone& zone_;
    std::span<const Column> columns_;
    /// A result has the one, and a callback the other.
    Batch* batch_ = nullptr;
    std::span<const Vector* const> vectors_;
    bool has_vectors_ = false;
    std::size_t row_ = 0;
    /// The text form of each column that is not text itself.
    std::vector<std::pmr::string> texts_;
};

}  // namespace sortie::engine
