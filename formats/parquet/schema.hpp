// A file's columns as trees of values.
//
// Only leaves are stored. Each *entry* of a leaf has two levels, after Melnik and others, "Dremel" (2010):
// its *definition* counts the optional and repeated nodes on its path that are present, and its *repetition*
// tells which list on the path it continues, or is 0 for a new row. Lists and maps have been spelled in many
// ways over the years. Here each becomes one node, whose children are its element, or its key and value.
#pragma once

#include "formats/parquet/metadata.hpp"
#include "types/type.hpp"

namespace sortie::engine::parquet {

/// Of the file's own tree, in which a list takes two levels.
inline constexpr std::size_t kMaxSchemaDepth = 100;

struct SchemaNode {
    enum class Shape : std::uint8_t { kLeaf, kStruct, kList, kMap };

    const SchemaElement* element;
    Shape shape;
    /// An entry with a lower definition makes it NULL. A list or a map needs a higher one not to be empty.
    std::uint32_t definition;
    /// That of the entries that continue a list or a map; for a leaf the highest that it can have.
    std::uint32_t repetition;
    /// Its leaves, as positions among the chunks of a row group.
    std::size_t first_leaf;
    std::size_t leaves = 0;
    /// How many nodes it and its descendants are. They follow it.
    std::size_t size = 1;

    std::span<const SchemaNode> tree() const { return {this, size}; }
    const SchemaNode& first_child() const { return this[1]; }
    /// Its next sibling, or else where its parent ends.
    const SchemaNode* next() const { return this + size; }
};

/// The tree of the elements, parents first. The root is a struct of the columns.
Array<SchemaNode> build_schema(std::span<const SchemaElement> elements, Context& context);

/// A list of plain values is an array, and any other group jsonb. Nothing if it cannot be read.
std::optional<Type> sql_type_of(const SchemaNode& column);

}  // namespace sortie::engine::parquet
