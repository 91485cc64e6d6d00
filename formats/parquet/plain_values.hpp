// How each SQL type is written: as which leaf, and as which bytes. The writer holds values in the plain
// encoding, but with a byte for each boolean.
#pragma once

#include "formats/parquet/metadata.hpp"
#include "types/vector.hpp"

namespace sortie::engine::parquet {

/// A numeric with no precision is written with so many places, which leaves 20 digits before the point.
inline constexpr int kDefaultScale = 18;

/// For a type that is no array.
SchemaElement leaf_for(Type type);

/// 0 for values that each follow their length.
std::size_t plain_width(const SchemaElement& leaf);

/// Appends those of the rows that are not NULL. Throws for one that the leaf cannot hold. Returns false if it
/// rounded any.
bool append_plain(const Vector& values, Selection rows, const SchemaElement& leaf, ByteBuffer& out);

/// Calls `visit` with each value, as a T or as a view, for as long as it returns true.
template <class T>
bool all_plain_values(std::string_view plain, std::size_t width, const auto& visit) {
    for (const char *next = plain.data(), *end = next + plain.size(); next != end;) {
        if constexpr (std::is_same_v<T, std::string_view>) {
            const std::size_t size =
                width > 0 ? width : load_at<std::uint32_t>(std::exchange(next, next + sizeof(std::uint32_t)));
            if (!visit(T(std::exchange(next, next + size), size))) return false;
        } else if (!visit(load_at<T>(std::exchange(next, next + sizeof(T))))) {
            return false;
        }
    }
    return true;
}

}  // namespace sortie::engine::parquet
