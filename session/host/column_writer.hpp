#pragma once

#include "memory/generation_context.hpp"
#include "sortie/host.hpp"
#include "types/time_zone.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// Copies the host's rows into vectors.
class ColumnWriter final : public RowWriter {
public:
    /// The arena takes the bytes of values.
    ColumnWriter(std::span<Vector> columns, GenerationContext& arena, TimeZone zone = {})
        : columns_(columns), arena_(arena), zone_(std::move(zone)) {}

    /// Empties the vectors and the arena, and makes room for a batch.
    void start_batch();
    /// Takes just one row, at this position of vectors that are already reset.
    void aim_at(std::size_t row) { last_row_ = row_ = row; }

    void append_row(std::span<const Argument> values) override;
    /// The position of the next row.
    std::size_t rows() const { return row_; }
    bool is_full() const;
    /// Throws what append_row() threw, in case the host caught that: the row is half written.
    void require_no_failure() const;

private:
    void set(Vector& column, const Argument& value);

    std::span<Vector> columns_;
    GenerationContext& arena_;
    TimeZone zone_;
    std::size_t row_ = 0;
    std::size_t last_row_ = 0;
    std::size_t capacity_ = 0;
    std::exception_ptr failure_;
};

}  // namespace sortie::engine
