// Whole files in gzip or zstd. In a build without the library, these throw 0A000.
#pragma once

#include <memory>
#include <string>

#include "formats/bytes/byte_stream.hpp"
#include "memory/context.hpp"

namespace sortie::engine {

/// "gzip", "zstd" or nothing.
std::string_view compression_of_name(std::string_view path);
std::string_view compression_of_content(std::string_view head);
/// Drops .gz or .zst.
std::string_view without_compression(std::string_view path);

/// The source's bytes, with any compression that its first ones show undone. Reading throws 22P04 if it is
/// damaged or cut short.
ByteSource decompressed(ByteSource source, Context& context);

/// Both formats allow a file to be a series of parts that were compressed alone, and so by several threads.
class Compressor {
public:
    virtual ~Compressor() = default;
    virtual void append_part(std::pmr::string& out, std::string_view text) = 0;
};

/// Null for "none" and for no name. Throws 22023 for an unknown one.
std::unique_ptr<Compressor> make_compressor(std::string_view name, Context& context);

}  // namespace sortie::engine
