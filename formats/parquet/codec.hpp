// Compresses whole pages. All that Parquet asks of snappy, zlib, zstd and lz4 is here, and a codec that the
// build lacks throws 0A000.
#pragma once

#include "formats/parquet/metadata.hpp"

namespace sortie::engine::parquet {

/// As COPY's option spells them.
std::optional<Codec> find_codec(std::string_view name);
/// Snappy, if the build has it.
Codec default_codec();
/// Throws unless the build has it.
void require_codec(Codec codec);

/// Always true in a build without zlib.
bool matches_checksum(std::string_view page, std::uint32_t checksum);

/// Holds the libraries' working memory. For one thread.
class Codecs {
public:
    explicit Codecs(Context& context) : workspace_(context) {}

    /// These append to `out`.
    void compress(Codec codec, std::string_view page, ByteBuffer& out);
    /// `bytes` is the size that the page claims to have. It is doubted before any memory is taken.
    void decompress(Codec codec, std::string_view stored, std::size_t bytes, ByteBuffer& out);

private:
    ByteBuffer workspace_;
};

}  // namespace sortie::engine::parquet
