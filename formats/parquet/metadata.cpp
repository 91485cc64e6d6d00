// The bare numbers here are those of the fields in parquet.thrift.
#include "formats/parquet/metadata.hpp"

#include <array>

namespace sortie::engine::parquet {
namespace {

using LogicalKind = Logical::Kind;

/// By their numbers.
constexpr auto kConvertedTypes = [] {
    using enum Logical::Kind;
    using enum Logical::Unit;
    const auto integer = [](std::int32_t bits, bool is_signed) {
        return Logical{.kind = kInteger, .bits = bits, .is_signed = is_signed};
    };
    return std::to_array<Logical>({{kString},
                                   {kMap},
                                   {kMap},
                                   {kList},
                                   {kEnum},
                                   {kDecimal},
                                   {kDate},
                                   {kTime, kMillis},
                                   {kTime, kMicros},
                                   {kTimestamp, kMillis},
                                   {kTimestamp, kMicros},
                                   integer(8, false),
                                   integer(16, false),
                                   integer(32, false),
                                   integer(64, false),
                                   integer(8, true),
                                   integer(16, true),
                                   integer(32, true),
                                   integer(64, true),
                                   {kJson},
                                   {kBson},
                                   {kInterval}});
}();

Logical read_logical(ThriftReader& in) {
    using enum Logical::Kind;
    Logical logical;
    const auto read_unit = [&](int unit) { logical.unit = static_cast<Logical::Unit>(unit <= 3 ? unit : 0); };
    in.for_each_field([&](int member) {
        if (member < 0 || member > static_cast<int>(kVariant)) return;
        const auto kind = logical.kind = static_cast<LogicalKind>(member);
        in.for_each_field([&](int field) {
            const bool has_unit = kind == kTime || kind == kTimestamp;
            if (kind == kDecimal && field == 1) logical.scale = in.int32();
            if (kind == kDecimal && field == 2) logical.precision = in.int32();
            if (kind == kInteger && field == 1) logical.bits = in.int32();
            if (kind == kInteger && field == 2) logical.is_signed = in.boolean();
            if (has_unit && field == 1) logical.is_utc = in.boolean();
            if (has_unit && field == 2) in.for_each_field(read_unit);
        });
    });
    return logical;
}

void write_logical(const Logical& logical, ThriftWriter& out) {
    using enum Logical::Kind;
    const auto converted = std::ranges::find_if(kConvertedTypes, [&](const Logical& old) {
        return old.kind == logical.kind && old.unit == logical.unit && old.bits == logical.bits &&
               old.is_signed == logical.is_signed;
    });
    if (converted != kConvertedTypes.end()) out.int32(6, converted - kConvertedTypes.begin());
    if (logical.kind == kNone || logical.kind == kInterval) return;
    if (logical.kind == kDecimal) {
        out.int32(7, logical.scale);
        out.int32(8, logical.precision);
    }
    out.begin(10);
    out.begin(static_cast<int>(logical.kind));
    if (logical.kind == kDecimal) {
        out.int32(1, logical.scale);
        out.int32(2, logical.precision);
    } else if (logical.kind == kInteger) {
        out.byte(1, logical.bits);
        out.boolean(2, logical.is_signed);
    } else if (logical.unit != Logical::Unit::kUnknown) {
        out.boolean(1, logical.is_utc);
        out.begin(2);
        out.empty_struct(static_cast<int>(logical.unit));
        out.end();
    }
    out.end();
    out.end();
}

Statistics read_statistics(ThriftReader& in) {
    Statistics current;
    Statistics legacy{.is_legacy = true};
    in.for_each_field([&](int field) {
        if (field == 1) legacy.greatest = in.binary();
        if (field == 2) legacy.least = in.binary();
        if (field == 3) legacy.nulls = current.nulls = in.integer();
        if (field == 5) current.greatest = in.binary();
        if (field == 6) current.least = in.binary();
    });
    return current.least || current.greatest ? current : legacy;
}

void read_page_details(ThriftReader& in, PageKind kind, PageHeader& page) {
    const bool is_v2 = kind == PageKind::kDataV2;
    in.for_each_field([&](int field) {
        if (field == 1) page.entries = in.count();
        if (field == (is_v2 ? 4 : 2)) page.encoding = in.choice<Encoding>();
        if (kind == PageKind::kData && field == 3) page.definition_encoding = in.choice<Encoding>();
        if (kind == PageKind::kData && field == 4) page.repetition_encoding = in.choice<Encoding>();
        if (is_v2 && field == 5) page.definition_bytes = in.count();
        if (is_v2 && field == 6) page.repetition_bytes = in.count();
        if (is_v2 && field == 7) page.is_compressed = in.boolean();
    });
}

}  // namespace

SchemaElement read_schema_element(ThriftReader& in) {
    SchemaElement element{.repetition = Repetition::kRequired};
    Logical converted;
    in.for_each_field([&](int field) {
        if (field == 1) element.physical = in.choice<Physical>();
        if (field == 2) element.length = in.int32();
        if (field == 3) element.repetition = in.choice<Repetition>();
        if (field == 4) element.name = in.binary();
        if (field == 5) element.children = in.int32();
        if (field == 6) {
            if (const std::uint64_t type = in.count(); type < kConvertedTypes.size())
                converted = kConvertedTypes[type];
        }
        if (field == 7) converted.scale = in.int32();
        if (field == 8) converted.precision = in.int32();
        if (field == 10) element.logical = read_logical(in);
    });
    // DuckDB calls its intervals both INTERVAL and UNKNOWN.
    if (element.logical.kind == LogicalKind::kNone || converted.kind == LogicalKind::kInterval)
        element.logical = converted;
    if (element.children > 0) element.physical.reset();
    return element;
}

void write_schema_element(const SchemaElement& element, bool is_root, ByteBuffer& bytes) {
    ThriftWriter out(bytes);
    if (element.physical) out.int32(1, *element.physical);
    if (element.physical == Physical::kFixedBytes) out.int32(2, element.length);
    if (!is_root) out.int32(3, element.repetition);
    out.binary(4, element.name);
    if (!element.physical) out.int32(5, element.children);
    write_logical(element.logical, out);
    out.end();
}

ChunkMetadata read_chunk_metadata(ThriftReader& in) {
    ChunkMetadata chunk;
    const auto read_details = [&](int field) {
        if (field == 1) chunk.physical = in.choice<Physical>();
        if (field == 4) chunk.codec = in.choice<Codec>();
        if (field == 5) chunk.entries = in.count();
        if (field == 6) chunk.bytes = in.count();
        if (field == 7) chunk.stored_bytes = in.count();
        if (field == 9) chunk.data_offset = in.count();
        if (field == 11) chunk.dictionary_offset = in.count();
        if (field == 12) chunk.statistics = read_statistics(in);
    };
    in.for_each_field([&](int field) {
        if ((field == 1 && !in.binary().empty()) || field == 8) chunk.is_out_of_reach = true;
        if (field == 3) in.for_each_field(read_details);
    });
    return chunk;
}

void write_chunk_metadata(const ChunkMetadata& chunk, std::span<const std::string_view> path,
                          ByteBuffer& bytes) {
    ThriftWriter out(bytes);
    out.int64(2, 0);
    out.begin(3);
    out.int32(1, chunk.physical);
    const std::array encodings{Encoding::kRuns, chunk.encoding, Encoding::kPlain};
    const std::span used = std::span(encodings).first(chunk.dictionary_offset == 0 ? 2 : 3);
    out.list(2, ThriftType::kInt32, used.size());
    for (const Encoding encoding : used) out.int32(ThriftWriter::kElement, encoding);
    out.list(3, ThriftType::kBinary, path.size());
    for (const std::string_view name : path) out.binary(ThriftWriter::kElement, name);
    out.int32(4, chunk.codec);
    out.int64(5, chunk.entries);
    out.int64(6, chunk.bytes);
    out.int64(7, chunk.stored_bytes);
    out.int64(9, chunk.data_offset);
    if (chunk.dictionary_offset != 0) out.int64(11, chunk.dictionary_offset);
    out.begin(12);
    if (chunk.statistics.nulls) out.int64(3, *chunk.statistics.nulls);
    if (chunk.statistics.greatest) out.binary(5, *chunk.statistics.greatest);
    if (chunk.statistics.least) out.binary(6, *chunk.statistics.least);
    out.end();
    out.end();
    out.end();
}

PageHeader read_page_header(ThriftReader& in) {
    PageHeader page{.stored_bytes = UINT64_MAX};  // so that zeros do not pass for an empty page
    in.for_each_field([&](int field) {
        if (field == 1) page.kind = in.choice<PageKind>();
        if (field == 2) page.bytes = in.count();
        if (field == 3) page.stored_bytes = in.count();
        if (field == 4) page.checksum = static_cast<std::uint32_t>(in.integer());
        if (field == 5) read_page_details(in, PageKind::kData, page);
        if (field == 7) read_page_details(in, PageKind::kDictionary, page);
        if (field == 8) read_page_details(in, PageKind::kDataV2, page);
    });
    require_intact(std::max({page.bytes, page.stored_bytes, page.entries}) <= INT32_MAX,
                   "a page has an impossible size");
    return page;
}

void write_page_header(const PageHeader& header, ByteBuffer& bytes) {
    ThriftWriter out(bytes);
    out.int32(1, header.kind);
    out.int32(2, header.bytes);
    out.int32(3, header.stored_bytes);
    out.begin(header.kind == PageKind::kData ? 5 : 7);
    out.int32(1, header.entries);
    out.int32(2, header.encoding);
    if (header.kind == PageKind::kData) {
        out.int32(3, header.definition_encoding);
        out.int32(4, header.repetition_encoding);
    }
    out.end();
    out.end();
}

}  // namespace sortie::engine::parquet
