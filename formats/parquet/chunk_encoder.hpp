// Makes the pages of one chunk, all in one encoding: positions in a dictionary if that is smaller, else
// deltas for integers and plain values for the rest.
#pragma once

#include "formats/parquet/codec.hpp"
#include "formats/parquet/dictionary.hpp"
#include "formats/parquet/extremes.hpp"

namespace sortie::engine::parquet {

struct EncodedChunk {
    ByteBuffer pages;
    /// Its data offset counts from the start of the pages, so it is 0 unless there is a dictionary.
    ChunkMetadata metadata = {};
    std::optional<Extremes> extremes = {};
};

/// For one thread.
class ChunkEncoder {
public:
    ChunkEncoder(Codec codec, Context& context, const Interrupt& interrupt);

    /// `out` comes with the column's last chunk, if it has had one.
    void encode(const WrittenColumn& column, std::span<const Segment> segments, EncodedChunk& out);

private:
    Encoding choose_encoding(const SchemaElement& leaf, std::span<const Segment> segments,
                             const ChunkMetadata& last);
    void add_levels(std::span<const Segment> segments, std::string_view Segment::*levels,
                    std::uint8_t highest);
    void add_values(const SchemaElement& leaf, Encoding encoding, std::span<const Segment> segments);
    void add_page(PageHeader header, std::string_view page, EncodedChunk& out);

    Codec codec_;
    const Interrupt& interrupt_;
    Codecs codecs_;
    Dictionary dictionary_;
    std::span<const std::uint32_t> unwritten_positions_;
    Array<std::uint32_t> numbers_;
    ByteBuffer page_;
    ByteBuffer scratch_;
};

}  // namespace sortie::engine::parquet
