#pragma once

// An index entry is one string of bytes that compares, with memcmp, as its row should sort:
//
//   for each key: | 0 for a NULL that comes first, 2 for one that comes last, else 1 and the value |
//   then:         | the row id, 6 bytes |
//
// Equal values give equal bytes, and no value's bytes begin another's. A descending key's are inverted.
// The sorter narrows its keys to suit each run; these are part of the file format, and never vary.

#include <string>

#include "storage/catalog/table.hpp"
#include "storage/heap/heap_page.hpp"

namespace sortie::engine {

/// So that three entries fit a node.
inline constexpr std::size_t kMaxIndexEntryBytes = 2700;
inline constexpr std::size_t kRowIdBytes = 6;
/// Begins every key that is not NULL.
inline constexpr char kValueMarker = 1;
/// Is the whole of a key that is NULL.
inline char null_marker(Direction direction) { return direction.nulls_first ? '\0' : '\2'; }
/// Follows no key, so whatever begins with some keys comes before those keys followed by this.
inline constexpr char kAfterEverything = '\xFF';

/// Appends one key, which is not NULL.
void append_key(std::string& out, Type type, Direction direction, const Value& value);

void append_row_id(std::string& out, RowId id);

/// False if the index is partial, and the row not among its own.
inline bool has_entry(const Table& table, const Index& index, RowPointer row) {
    return !index.condition || row[table.layout.fields()[*index.condition].offset] != std::byte{0};
}

/// Makes `out` a row's entry, and returns whether a NULL lets others equal it. Throws 54000 if it is too
/// long.
bool make_index_entry(std::string& out, const Table& table, const Index& index, RowPointer row, RowId id);
/// The same from any layout. Key i is fields[i].
bool make_index_entry(std::string& out, std::span<const Field> fields, const Index& index, RowPointer row,
                      RowId id);

inline std::string_view keys_of(std::string_view entry) {
    return entry.substr(0, entry.size() - kRowIdBytes);
}

/// An entry in a page has at least two bytes before its row id.
inline RowId row_id_of(std::string_view entry) {
    const auto* end = reinterpret_cast<const std::byte*>(entry.data() + entry.size());
    return static_cast<RowId>(__builtin_bswap64(load<std::uint64_t>(end - sizeof(RowId))) << 16 >> 16);
}

}  // namespace sortie::engine
