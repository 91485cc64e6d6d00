// Passes over the row groups whose statistics show that they have no wanted row.
#pragma once

#include "formats/parquet/footer.hpp"
#include "types/column_bounds.hpp"

namespace sortie::engine::parquet {

/// True wherever the statistics are missing or in doubt.
bool may_match(const ColumnBounds& bounds, const Footer& footer, std::span<const ChunkMetadata> chunks,
               Context& context);

}  // namespace sortie::engine::parquet
