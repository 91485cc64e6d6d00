// Describes a file as it is written.
#pragma once

#include "formats/parquet/chunk_encoder.hpp"

namespace sortie::engine::parquet {

class FooterBuilder {
public:
    FooterBuilder(std::span<const WrittenColumn> columns, Context& context)
        : columns_(columns), groups_(context) {}

    /// The chunks follow those of the previous one in the file.
    void add_row_group(std::span<const EncodedChunk> chunks, std::size_t rows);
    /// Writes all that follows the pages.
    void finish(const ByteSink& out);

private:
    void write_schema(ThriftWriter& footer, ByteBuffer& bytes) const;

    std::span<const WrittenColumn> columns_;
    ByteBuffer groups_;
    std::size_t group_count_ = 0;
    std::uint64_t rows_ = 0;
    std::uint64_t offset_ = kMagic.size();
};

}  // namespace sortie::engine::parquet
