// What a file says about itself. With many row groups and columns that is large, so it is kept as it is
// stored, and a row group's part is decoded when that is read.
#pragma once

#include "formats/parquet/schema.hpp"
#include "storage/io/file.hpp"

namespace sortie::engine::parquet {

/// Fills `out`, or throws.
void read_exactly(File& file, std::uint64_t offset, std::span<char> out);

/// Immutable, so threads may share it.
class Footer {
public:
    struct RowGroup {
        std::uint64_t rows = 0;
        /// The footer from the group's struct on.
        std::string_view description;
    };

    Footer(File& file, Context& context);

    std::span<const SchemaNode* const> columns() const { return columns_.span(); }
    std::span<const RowGroup> row_groups() const { return row_groups_.span(); }
    std::uint64_t rows() const { return rows_; }
    /// Where the pages end.
    std::uint64_t offset() const { return offset_; }
    std::string_view created_by() const { return created_by_; }

    /// Makes `out` the chunks of some columns, each at the position of its leaf. The columns are in the
    /// file's order.
    void read_chunks(const RowGroup& group, std::span<const SchemaNode* const> columns,
                     Array<ChunkMetadata>& out) const;
    /// Whether the leaf's statistics go by the order of its type.
    bool has_type_order(const SchemaNode& leaf) const {
        return leaf.first_leaf < type_orders_.size() && type_orders_[leaf.first_leaf];
    }

private:
    void load(File& file);
    void add_row_group(ThriftReader& in);

    ByteBuffer bytes_;
    std::uint64_t offset_ = 0;
    Array<SchemaElement> elements_;
    Array<SchemaNode> nodes_;
    Array<const SchemaNode*> columns_;
    Array<RowGroup> row_groups_;
    Array<bool> type_orders_;
    std::uint64_t rows_ = 0;
    std::string_view created_by_;
};

}  // namespace sortie::engine::parquet
