#include "formats/parquet/footer.hpp"

#include <array>

namespace sortie::engine::parquet {
namespace {

constexpr std::size_t kMaxSchemaElements = 100'000;  // each can be stored in a byte, and takes us over 100

}  // namespace

void read_exactly(File& file, std::uint64_t offset, std::span<char> out) {
    require_intact(file.read(offset, std::as_writable_bytes(out)) == out.size(), "the file ends too early");
}

Footer::Footer(File& file, Context& context)
    : bytes_(context),
      elements_(context),
      nodes_(context),
      columns_(context),
      row_groups_(context),
      type_orders_(context) {
    load(file);
    ThriftReader in(bytes_.view());
    const auto add_element = [&](std::size_t position) {
        if (position == kMaxSchemaElements)
            fail(sqlstate::kTooManyColumns, "the schema has more than {} fields", kMaxSchemaElements);
        elements_.push_back(read_schema_element(in));
    };
    const auto add_order = [&](std::size_t) {
        type_orders_.push_back(false);
        in.for_each_field([&](int order) { type_orders_.back() = order == 1; });
    };
    in.for_each_field([&](int field) {
        if (field == 2) in.for_each_element(add_element);
        if (field == 4) in.for_each_element([&](std::size_t) { add_row_group(in); });
        if (field == 6) created_by_ = in.binary();
        if (field == 7) in.for_each_element(add_order);
    });
    nodes_ = build_schema(elements_.span(), context);
    for (const SchemaNode* column = &nodes_[0].first_child(); column != nodes_.end(); column = column->next())
        columns_.push_back(column);
}

void Footer::load(File& file) {
    std::array<char, sizeof(std::uint32_t) + kMagic.size()> tail;
    const std::uint64_t size = file.size();
    require_intact(size >= kMagic.size() + tail.size(), "it is too short for a Parquet file");
    read_exactly(file, size - tail.size(), tail);
    ByteReader in({tail.data(), tail.size()});
    const std::size_t bytes = in.fixed<std::uint32_t>();
    if (in.rest() == kEncryptedMagic)
        fail(sqlstate::kFeatureNotSupported, "encrypted files are not supported");
    require_intact(in.rest() == kMagic,
                   "it does not end as a Parquet file does, so it may have been cut short");
    require_intact(bytes <= size - tail.size() - kMagic.size(), "the footer is larger than the file");
    offset_ = size - tail.size() - bytes;
    bytes_.resize(bytes);
    read_exactly(file, offset_, bytes_.span());
}

void Footer::add_row_group(ThriftReader& in) {
    RowGroup group{.description = in.rest()};
    in.for_each_field([&](int field) {
        if (field == 3) group.rows = in.count();
    });
    require_intact((rows_ += group.rows) <= INT64_MAX, "it claims too many rows");
    if (group.rows > 0) row_groups_.push_back(group);
}

void Footer::read_chunks(const RowGroup& group, std::span<const SchemaNode* const> columns,
                         Array<ChunkMetadata>& out) const {
    out.clear();
    out.resize(nodes_[0].leaves);
    ThriftReader in(group.description);
    std::size_t found = 0;
    const auto read_if_wanted = [&](std::size_t leaf) {
        while (!columns.empty() && columns[0]->first_leaf + columns[0]->leaves <= leaf)
            columns = columns.subspan(1);
        if (!columns.empty() && columns[0]->first_leaf <= leaf) out[leaf] = read_chunk_metadata(in);
        found = leaf + 1;
    };
    in.for_each_field([&](int field) {
        if (field == 1) in.for_each_element(read_if_wanted);
    });
    require_intact(found == out.size(), "a row group has other columns than the schema");
}

}  // namespace sortie::engine::parquet
