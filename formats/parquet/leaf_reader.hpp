// The entries of one leaf, as vectors. A vector never spans two pages, so its texts can point into the page.
#pragma once

#include "formats/parquet/conversion.hpp"
#include "formats/parquet/page_reader.hpp"
#include "formats/parquet/schema.hpp"

namespace sortie::engine::parquet {

class LeafReader {
public:
    LeafReader(const SchemaNode& leaf, ReadingSpace& space);

    Type type() const { return dictionary_.type(); }
    void start(const ChunkMetadata& chunk);

    /// How many entries one read can give, up to kBatchRows; 0 at the chunk's end. It may turn the page,
    /// which ends the life of the last read's bytes.
    std::size_t ready();
    /// An entry that has no value is NULL.
    void read(std::size_t count, Vector& out);
    /// The same, with the levels of each.
    void read(std::size_t count, Vector& out, std::uint32_t* definitions, std::uint32_t* repetitions);

private:
    void turn_page();
    void read_dictionary(const PageHeader& header);
    void start_data(const PageHeader& header);
    /// Makes `levels_` the start of a streamed page, up to its values at least.
    void stream_levels();
    /// Returns how many of the next `count` entries the part at hand is enough for.
    std::size_t stream_values(std::size_t count);
    /// `definitions` is null if every entry has a value.
    void read_values(std::size_t count, const std::uint32_t* definitions, Vector& out);
    void look_up(std::size_t count, Vector& out);

    const SchemaNode& leaf_;
    ReadingSpace& space_;
    PageReader pages_;
    std::uint64_t left_in_chunk_ = 0;
    std::size_t left_in_page_ = 0;

    ByteBuffer page_;
    /// If there is one, `page_` has only the values that come next.
    std::unique_ptr<PageStream> stream_;
    ByteBuffer levels_;
    RunDecoder definitions_;
    RunDecoder repetitions_;
    ValueDecoder values_;
    GenerationContext arena_;

    ByteBuffer dictionary_page_;
    GenerationContext dictionary_arena_;
    Vector dictionary_;
    /// In the dictionary, if the page uses it.
    std::optional<RunDecoder> positions_;
};

}  // namespace sortie::engine::parquet
