// The pages of one chunk, one at a time. That is all that is held of it, whatever the row group's size.
#pragma once

#include "formats/parquet/page_stream.hpp"
#include "formats/parquet/value_decoder.hpp"
#include "storage/io/file.hpp"

namespace sortie::engine::parquet {

/// What the readers of one thread's columns share, because each needs it only during a call.
struct ReadingSpace {
    ReadingSpace(File& opened, std::uint64_t pages_end, Context& memory)
        : file(opened),
          end(pages_end),
          context(memory),
          codecs(memory),
          stored_page(memory),
          values(memory) {}

    File& file;
    /// Where its pages end.
    std::uint64_t end;
    Context& context;
    Codecs codecs;
    ByteBuffer stored_page;
    StoredValues values;
};

class PageReader {
public:
    explicit PageReader(ReadingSpace& space) : space_(space) {}

    void start(const ChunkMetadata& chunk);
    /// Moves to the next page.
    PageHeader next();
    /// Makes `out` that page's bytes, decompressed, with kSlackBytes of room after them.
    void read(const PageHeader& header, ByteBuffer& out);

    /// Instead of read(). Null unless the page is worth reading in parts, and can be.
    std::unique_ptr<PageStream> stream(const PageHeader& header) const;

private:
    void load(std::uint64_t offset, std::size_t bytes, ByteBuffer& out) const;

    ReadingSpace& space_;
    Codec codec_ = Codec::kNone;
    std::uint64_t next_offset_ = 0;
};

}  // namespace sortie::engine::parquet
