// A page that is too large to hold, decompressed a part at a time. DuckDB writes pages of up to 100 MB.
#pragma once

#include "formats/bytes/stream_codec.hpp"
#include "formats/parquet/codec.hpp"
#include "storage/io/file.hpp"

namespace sortie::engine::parquet {

class PageStream {
public:
    static bool can_read(Codec codec);

    PageStream(File& file, std::uint64_t offset, std::size_t stored_bytes, Codec codec, Context& context);

    /// Appends more of the page until `out` has `bytes`, with kSlackBytes of room after them. Returns false
    /// if the page ends first.
    bool fill(ByteBuffer& out, std::size_t bytes);

private:
    void top_up();
    void add_part(ByteBuffer& out);
    void add_snappy_block(ByteBuffer& out);

    File& file_;
    std::uint64_t offset_;
    std::uint64_t end_;
    Codec codec_;
    ByteBuffer stored_;
    std::string_view unread_;
    bool has_ended_ = false;
    std::unique_ptr<Expander> expander_;
    Codecs codecs_;
    ByteBuffer block_;
};

}  // namespace sortie::engine::parquet
