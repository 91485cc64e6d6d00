#pragma once

// One pass over an Arrow stream.

#include "api/arrow/column_decoder.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

/// A stream with its schema.
struct ArrowInput {
    /// Throws 22023 unless it gives record batches.
    explicit ArrowInput(ArrowOwner<ArrowArrayStream> taken);

    /// One that SQL has no type for counts as text.
    std::vector<RowSource::Column> columns() const;

    ArrowOwner<ArrowArrayStream> stream;
    ArrowOwner<ArrowSchema> schema;
    /// For each column.
    std::vector<std::optional<ArrowColumnDecoder>> decoders;
};

/// The statement's thread fetches and releases batches, a few at a time, and the workers convert the wanted
/// columns.
std::unique_ptr<RowStream> read_arrow_input(ArrowInput input, std::span<const std::size_t> wanted,
                                            std::optional<double> estimated_rows, Context& context);

/// Converting a row takes about as long as scanning so many bytes of a table.
inline constexpr double kArrowRowWork = 32;

}  // namespace sortie::engine
