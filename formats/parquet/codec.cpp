#include "formats/parquet/codec.hpp"

#include <array>

#include "formats/bytes/stream_codec.hpp"
#include "formats/parquet/packed_bits.hpp"

#ifdef SORTIE_SNAPPY
#include <snappy.h>
#endif
#ifdef SORTIE_ZLIB
#include <zlib.h>
#endif
#ifdef SORTIE_ZSTD
#define ZSTD_STATIC_LINKING_ONLY  // for contexts that lie in our memory
#include <zstd.h>
#endif
#ifdef SORTIE_LZ4
#include <endian.h>
#include <lz4.h>
#endif

namespace sortie::engine::parquet {
namespace {

struct CodecLibrary {
    /// Appends to `out`.
    void (*compress)(std::string_view page, ByteBuffer& out, ByteBuffer& workspace) = nullptr;
    /// Returns whether it gave exactly so many bytes.
    bool (*decompress)(std::string_view stored, std::span<char> page, ByteBuffer& workspace) = nullptr;
};

/// `write` gets room for `most` bytes, and returns how many it wrote.
[[maybe_unused]] void append_up_to(std::size_t most, ByteBuffer& out, const auto& write) {
    const std::size_t start = out.size();
    const auto written = static_cast<std::size_t>(write(std::span(out.extend(most), most)));
    // With that much room, memory is all that a library can lack.
    if (written == 0 || written > most) throw std::bad_alloc();
    out.resize(start + written);
}

[[maybe_unused]] char* borrow(ByteBuffer& workspace, std::size_t bytes) {
    workspace.clear();
    return workspace.extend(bytes);
}

constexpr CodecLibrary kNoCompression{
    [](std::string_view page, ByteBuffer& out, ByteBuffer&) { out.append(page); },
    [](std::string_view stored, std::span<char> page, ByteBuffer&) {
        return stored.copy(page.data(), page.size()) == stored.size();
    }};

#ifdef SORTIE_SNAPPY
constexpr CodecLibrary kSnappyLibrary{
    [](std::string_view page, ByteBuffer& out, ByteBuffer& workspace) {
        constexpr std::size_t kOwnBytes =
            192 * kKiB;  // its hash table and two fragments, which it allocates itself
        Reservation reservation(workspace.context().budget());
        reservation.grow(kOwnBytes);
        append_up_to(snappy::MaxCompressedLength(page.size()), out, [&](std::span<char> room) {
            std::size_t written = 0;
            snappy::RawCompress(page.data(), page.size(), room.data(), &written);
            return written;
        });
    },
    [](std::string_view stored, std::span<char> page, ByteBuffer&) {
        std::size_t bytes = 0;
        return snappy::GetUncompressedLength(stored.data(), stored.size(), &bytes) && bytes == page.size() &&
               snappy::RawUncompress(stored.data(), stored.size(), page.data());
    }};
#else
constexpr CodecLibrary kSnappyLibrary;
#endif

#ifdef SORTIE_ZLIB
constexpr CodecLibrary kGzipLibrary{[](std::string_view page, ByteBuffer& out, ByteBuffer& workspace) {
                                        std::pmr::string stored(&workspace.context());
                                        make_gzip_compressor(workspace.context())->append_part(stored, page);
                                        out.append(stored);
                                    },
                                    [](std::string_view stored, std::span<char> page, ByteBuffer& workspace) {
                                        const std::unique_ptr<Expander> expander =
                                            make_gzip_expander(workspace.context());
                                        // A page may be several parts.
                                        do {
                                            page = page.subspan(expander->expand(stored, page));
                                        } while (expander->is_between_parts() && !stored.empty());
                                        return page.empty() && expander->is_between_parts();
                                    }};
#else
constexpr CodecLibrary kGzipLibrary;
#endif

#ifdef SORTIE_ZSTD
constexpr CodecLibrary kZstdLibrary{
    [](std::string_view page, ByteBuffer& out, ByteBuffer& workspace) {
        const std::size_t bytes = ZSTD_estimateCCtxSize(ZSTD_CLEVEL_DEFAULT);
        ZSTD_CCtx* context = ZSTD_initStaticCCtx(borrow(workspace, bytes), bytes);
        append_up_to(ZSTD_compressBound(page.size()), out, [&](std::span<char> room) {
            return ZSTD_compressCCtx(context, room.data(), room.size(), page.data(), page.size(),
                                     ZSTD_CLEVEL_DEFAULT);
        });
    },
    [](std::string_view stored, std::span<char> page, ByteBuffer& workspace) {
        const std::size_t bytes = ZSTD_estimateDCtxSize();
        ZSTD_DCtx* context = ZSTD_initStaticDCtx(borrow(workspace, bytes), bytes);
        return ZSTD_decompressDCtx(context, page.data(), page.size(), stored.data(), stored.size()) ==
               page.size();
    }};
#else
constexpr CodecLibrary kZstdLibrary;
#endif

#ifdef SORTIE_LZ4
/// Negative if the block is damaged.
int expand_lz4(std::string_view block, std::span<char> out) {
    return LZ4_decompress_safe(block.data(), out.data(), static_cast<int>(block.size()),
                               static_cast<int>(out.size()));
}

/// Hadoop puts both its sizes before each block.
bool expand_hadoop_lz4(std::string_view stored, std::span<char> page) {
    constexpr std::size_t kSizesBytes = 2 * sizeof(std::uint32_t);
    for (ByteReader in(stored); in.rest().size() >= kSizesBytes;) {
        const std::size_t bytes = be32toh(in.fixed<std::uint32_t>());
        const std::size_t stored_bytes = be32toh(in.fixed<std::uint32_t>());
        if (stored_bytes > in.rest().size() ||
            std::cmp_not_equal(expand_lz4(in.take(stored_bytes), page), bytes))
            break;
        page = page.subspan(bytes);
    }
    return page.empty();
}

constexpr CodecLibrary kLz4Library{
    [](std::string_view page, ByteBuffer& out, ByteBuffer&) {
        const auto bytes = static_cast<int>(page.size());
        append_up_to(static_cast<std::size_t>(LZ4_compressBound(bytes)), out, [&](std::span<char> room) {
            return LZ4_compress_default(page.data(), room.data(), bytes, static_cast<int>(room.size()));
        });
    },
    [](std::string_view stored, std::span<char> page, ByteBuffer&) {
        return expand_lz4(stored, page) == std::ssize(page);
    }};

/// Some writers have given its number to bare blocks.
constexpr CodecLibrary kHadoopLz4Library{
    nullptr, [](std::string_view stored, std::span<char> page, ByteBuffer&) {
        return expand_hadoop_lz4(stored, page) || expand_lz4(stored, page) == std::ssize(page);
    }};
#else
constexpr CodecLibrary kLz4Library;
constexpr CodecLibrary kHadoopLz4Library;
#endif

struct CodecTraits {
    std::string_view name;
    std::string_view build_option = {};
    /// The most bytes that one stored byte can stand for.
    std::size_t greatest_ratio = 0;
    CodecLibrary library = {};
};

/// By their numbers.
constexpr auto kCodecs = std::to_array<CodecTraits>({
    {"none", "", 1, kNoCompression},
    {"snappy", "SORTIE_SNAPPY", 22, kSnappyLibrary},
    {"gzip", "SORTIE_ZLIB", 1032, kGzipLibrary},
    {"lzo"},
    {"brotli"},
    {"lz4", "SORTIE_LZ4", 255, kHadoopLz4Library},
    {"zstd", "SORTIE_ZSTD", 32'768, kZstdLibrary},
    {"lz4", "SORTIE_LZ4", 255, kLz4Library},
});

const CodecTraits& available_codec(Codec codec) {
    require_intact(static_cast<std::size_t>(codec) < kCodecs.size(), "the compression is unknown");
    const CodecTraits& traits = kCodecs[static_cast<std::size_t>(codec)];
    if (traits.library.decompress != nullptr) return traits;
    if (traits.build_option.empty())
        fail(sqlstate::kFeatureNotSupported, "{} compression is not supported", traits.name);
    fail(sqlstate::kFeatureNotSupported, "{} is not supported: sortie was built without {}", traits.name,
         traits.build_option);
}

}  // namespace

std::optional<Codec> find_codec(std::string_view name) {
    if (name == "uncompressed") return Codec::kNone;
    for (const Codec codec : {Codec::kNone, Codec::kSnappy, Codec::kGzip, Codec::kZstd, Codec::kLz4}) {
        if (kCodecs[static_cast<std::size_t>(codec)].name == name) return codec;
    }
    return {};
}

Codec default_codec() {
#ifdef SORTIE_SNAPPY
    return Codec::kSnappy;
#else
    return Codec::kNone;
#endif
}

void require_codec(Codec codec) { available_codec(codec); }

bool matches_checksum([[maybe_unused]] std::string_view page, [[maybe_unused]] std::uint32_t checksum) {
#ifdef SORTIE_ZLIB
    return crc32_z(0, reinterpret_cast<const Bytef*>(page.data()), page.size()) == checksum;
#else
    return true;
#endif
}

void Codecs::compress(Codec codec, std::string_view page, ByteBuffer& out) {
    available_codec(codec).library.compress(page, out, workspace_);
}

void Codecs::decompress(Codec codec, std::string_view stored, std::size_t bytes, ByteBuffer& out) {
    if (bytes == 0) return;
    const CodecTraits& traits = available_codec(codec);
    require_intact(bytes <= stored.size() * traits.greatest_ratio, "a page claims an impossible size");
    out.reserve(out.size() + bytes + kSlackBytes);
    require_intact(traits.library.decompress(stored, {out.extend(bytes), bytes}, workspace_),
                   "a page does not decompress");
}

}  // namespace sortie::engine::parquet
