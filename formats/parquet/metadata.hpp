// The structs of parquet.thrift that we use. The enums have its numbers, and may hold others.
//
//   file = | PAR1 | row groups | footer | the footer's size | PAR1 |
//
// A row group has a *chunk* for each leaf of the schema, and a chunk is pages, each after its header.
#pragma once

#include <optional>

#include "formats/parquet/thrift.hpp"

namespace sortie::engine::parquet {

inline constexpr std::string_view kMagic = "PAR1";
inline constexpr std::string_view kEncryptedMagic = "PARE";

enum class Physical : std::int32_t { kBoolean, kInt32, kInt64, kInt96, kFloat, kDouble, kBytes, kFixedBytes };
enum class Repetition : std::int32_t { kRequired, kOptional, kRepeated };
enum class Codec : std::int32_t { kNone, kSnappy, kGzip, kLzo, kBrotli, kHadoopLz4, kZstd, kLz4 };
enum class PageKind : std::int32_t { kData, kIndex, kDictionary, kDataV2 };

enum class Encoding : std::int32_t {
    kPlain = 0,
    kPlainDictionary = 2,
    kRuns = 3,
    kBitPacked = 4,
    kDeltas = 5,
    kDeltaLengths = 6,
    kDeltaBytes = 7,
    kDictionary = 8,
    kByteStreams = 9,
};

/// What stored values mean. The older "converted types" are read as these, and written beside them.
struct Logical {
    enum class Kind : std::uint8_t {
        kNone,
        kString,
        kMap,
        kList,
        kEnum,
        kDecimal,
        kDate,
        kTime,
        kTimestamp,
        kInterval,
        kInteger,
        kNull,
        kJson,
        kBson,
        kUuid,
        kFloat16,
        kVariant,
    };
    enum class Unit : std::uint8_t { kUnknown, kMillis, kMicros, kNanos };

    Kind kind = Kind::kNone;
    Unit unit = Unit::kUnknown;
    bool is_utc = false;
    std::int32_t bits = 0;
    bool is_signed = true;
    std::int32_t precision = 0;
    std::int32_t scale = 0;
};

/// A node of the schema, which is a tree listed parents first.
struct SchemaElement {
    std::string_view name;
    /// A group has none.
    std::optional<Physical> physical = {};
    Logical logical = {};
    /// Of Physical::kFixedBytes.
    std::int32_t length = 0;
    Repetition repetition = Repetition::kOptional;
    std::int32_t children = 0;
};

/// Values are in their plain encoding, with no length before them.
struct Statistics {
    std::optional<std::string_view> least;
    std::optional<std::string_view> greatest;
    /// They come from the old fields, for which everything was compared as if it had a sign.
    bool is_legacy = false;
    std::optional<std::int64_t> nulls;
};

struct ChunkMetadata {
    Physical physical = Physical::kBoolean;
    Codec codec = Codec::kNone;
    /// Its pages are encrypted, or lie in another file.
    bool is_out_of_reach = false;
    /// Of its data pages. Only written.
    Encoding encoding = Encoding::kPlain;
    /// Values, NULLs and empty lists.
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
    std::uint64_t stored_bytes = 0;
    /// 0 where there is no such page.
    std::uint64_t dictionary_offset = 0;
    std::uint64_t data_offset = 0;
    Statistics statistics;
};

struct PageHeader {
    PageKind kind = PageKind::kData;
    std::uint64_t bytes = 0;
    std::uint64_t stored_bytes = 0;
    std::optional<std::uint32_t> checksum;
    std::uint64_t entries = 0;
    Encoding encoding = Encoding::kPlain;

    Encoding definition_encoding = Encoding::kRuns;
    Encoding repetition_encoding = Encoding::kRuns;

    // Version 2 has the levels first, and never compresses them.
    std::uint64_t definition_bytes = 0;
    std::uint64_t repetition_bytes = 0;
    bool is_compressed = true;
};

// What is read points into the reader's bytes.

SchemaElement read_schema_element(ThriftReader& in);
ChunkMetadata read_chunk_metadata(ThriftReader& in);
PageHeader read_page_header(ThriftReader& in);

// These append a whole struct.

void write_schema_element(const SchemaElement& element, bool is_root, ByteBuffer& out);
/// `path` has the names from the root's child down to the leaf.
void write_chunk_metadata(const ChunkMetadata& chunk, std::span<const std::string_view> path,
                          ByteBuffer& out);
/// Of a dictionary page, or a data page of version 1.
void write_page_header(const PageHeader& header, ByteBuffer& out);

}  // namespace sortie::engine::parquet
