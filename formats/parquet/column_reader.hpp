// One of a file's columns, as vectors of its SQL type.
#pragma once

#include <memory>

#include "formats/parquet/leaf_reader.hpp"

namespace sortie::engine::parquet {

class ColumnReader {
public:
    virtual ~ColumnReader() = default;

    /// Moves to a row group. Each chunk is at the position of its leaf.
    virtual void start(std::span<const ChunkMetadata> chunks) = 0;
    /// How many rows one read can give; 0 at the row group's end. Ends the life of the last read's bytes.
    virtual std::size_t ready() = 0;
    virtual void read(std::size_t rows, Vector& out) = 0;
};

/// Throws 0A000 for a column that has no SQL type.
std::unique_ptr<ColumnReader> make_column_reader(const SchemaNode& column, ReadingSpace& space);

}  // namespace sortie::engine::parquet
