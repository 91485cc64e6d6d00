// The bare numbers here are those of the fields in parquet.thrift.
#include "formats/parquet/footer_builder.hpp"

namespace sortie::engine::parquet {
namespace {

/// From the root's child down to the leaf. An array is a list of three levels, with the standard names.
boost::container::static_vector<SchemaElement, 3> elements_for(const WrittenColumn& column) {
    SchemaElement leaf = column.leaf;
    leaf.name = column.type.is_array ? "element" : column.name;
    if (!column.type.is_array) return {leaf};
    return {{.name = column.name, .logical = {Logical::Kind::kList}, .children = 1},
            {.name = "list", .repetition = Repetition::kRepeated, .children = 1},
            leaf};
}

}  // namespace

void FooterBuilder::add_row_group(std::span<const EncodedChunk> chunks, std::size_t rows) {
    const std::uint64_t start = offset_;
    std::uint64_t bytes = 0;
    ThriftWriter group(groups_);
    group.list(1, ThriftType::kStruct, chunks.size());
    for (std::size_t i = 0; i < chunks.size(); ++i) {
        ChunkMetadata chunk = chunks[i].metadata;
        if (chunk.data_offset > 0) chunk.dictionary_offset = offset_;
        chunk.data_offset += offset_;
        if (const std::optional<Extremes>& extremes = chunks[i].extremes) {
            chunk.statistics.least = extremes->least;
            chunk.statistics.greatest = extremes->greatest;
        }
        boost::container::static_vector<std::string_view, 3> path;
        for (const SchemaElement& element : elements_for(columns_[i])) path.push_back(element.name);
        write_chunk_metadata(chunk, {path.data(), path.size()}, groups_);
        offset_ += chunk.stored_bytes;
        bytes += chunk.bytes;
    }
    group.int64(2, bytes);
    group.int64(3, rows);
    group.int64(5, start);
    group.int64(6, offset_ - start);
    group.end();
    ++group_count_;
    rows_ += rows;
}

void FooterBuilder::write_schema(ThriftWriter& footer, ByteBuffer& bytes) const {
    std::size_t elements = 1;
    for (const WrittenColumn& column : columns_) elements += elements_for(column).size();
    footer.list(2, ThriftType::kStruct, elements);
    write_schema_element({.name = "schema", .children = static_cast<std::int32_t>(columns_.size())}, true,
                         bytes);
    for (const WrittenColumn& column : columns_) {
        for (const SchemaElement& element : elements_for(column)) write_schema_element(element, false, bytes);
    }
}

void FooterBuilder::finish(const ByteSink& out) {
    ByteBuffer bytes(groups_.context());
    ThriftWriter footer(bytes);
    footer.int32(1, 2);  // the version that has deltas
    write_schema(footer, bytes);
    footer.int64(3, rows_);
    footer.list(4, ThriftType::kStruct, group_count_);
    out(bytes.view());
    out(groups_.view());
    const std::size_t written = bytes.size() + groups_.size();

    bytes.clear();
    footer.binary(6, "sortie");
    footer.list(7, ThriftType::kStruct, columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        footer.begin(ThriftWriter::kElement);
        footer.empty_struct(1);  // the statistics go by the order of the type
        footer.end();
    }
    footer.end();
    if (written + bytes.size() > INT32_MAX)
        fail(sqlstate::kProgramLimitExceeded, "there are too many row groups for one Parquet file");
    bytes.append_fixed(static_cast<std::uint32_t>(written + bytes.size()));
    bytes.append(kMagic);
    out(bytes.view());
}

}  // namespace sortie::engine::parquet
