// A column group as it lies in the file: some tens of thousands of rows, stored a column at a time.
//
// Its rows are cut into *vectors* of at most a batch. A *piece* is one column of one vector, and decodes
// alone. So a scan needs a page or two of each column at a time, and a lookup one value of each.
//
//   | a VectorEntry for each vector | a ColumnSummary for each column | where each piece starts |
//   | the row ids | column 0: its symbols, its pieces | column 1 ... |
//
// These bytes lie across neighbouring pages of the table's column segment, and never change. What does is the
// group's record in the table's list, and a page of *marks*: a bit for each row that is no longer current.
#pragma once

#include <array>

#include "storage/heap/heap_page.hpp"

namespace sortie::engine {

/// So that the marks fit a page.
inline constexpr std::size_t kMostVectors = 60;
inline constexpr std::size_t kMarkBytesPerVector = kBatchRows / 8;
static_assert(kMostVectors * kMarkBytesPerVector <= kPageBodyBytes);

/// A longer row stays in the heap, which can copy it, or skip its values, without holding them.
inline constexpr std::size_t kLongestSealedRow = 64 * kKiB;
/// Added columns may make every row so much longer. Past that, the table is written anew.
inline constexpr std::size_t kMostAddedBytes = kKiB;
inline constexpr std::size_t kLongestWidenedRow = kLongestSealedRow + kMostAddedBytes;
/// Of a vector's rows when they are packed. It bounds what a reader holds.
inline constexpr std::size_t kMostVectorBytes = 192 * kKiB;

struct GroupRecord {
    /// No heap page and no other group has an id between these.
    RowId first_id = 0;
    RowId last_id = 0;
    PageNumber first_page = 0;
    std::uint32_t bytes = 0;
    PageNumber marks_page = kNoPage;
    /// As they were sealed, and their size when packed.
    std::uint32_t rows = 0;
    std::uint32_t row_bytes = 0;
    /// The marked rows are those that were deleted, and those whose newer version is among the revisions.
    std::uint32_t deleted = 0;
    std::uint32_t revised = 0;
    std::uint16_t vectors = 0;
    /// Table::added_columns, as it was when the group was written.
    std::uint16_t layout = 0;
    /// The columns that updates have assigned, each as bit_of_column().
    std::uint64_t revised_columns = 0;

    static std::uint64_t bit_of_column(std::size_t column) { return std::uint64_t{1} << column % 64; }
    bool may_have_revised(std::size_t column) const { return (revised_columns & bit_of_column(column)) != 0; }
    PageNumber pages() const {
        return static_cast<PageNumber>((bytes + kPageBodyBytes - 1) / kPageBodyBytes);
    }
    bool covers(RowId id) const { return first_id <= id && id <= last_id; }
};
static_assert(std::has_unique_object_representations_v<GroupRecord> && sizeof(GroupRecord) == 56);

struct VectorEntry {
    RowId first_id = 0;
    /// Of its rows when they are packed, and of the longest.
    std::uint32_t row_bytes = 0;
    std::uint32_t longest_row = 0;
    std::uint16_t rows = 0;
    /// Its ids are stored as runs of consecutive ones: each the first id times 65,536, plus the first row.
    std::uint16_t id_runs = 0;
    std::uint32_t ids_offset = 0;
};
static_assert(std::has_unique_object_representations_v<VectorEntry> && sizeof(VectorEntry) == 24);

/// The numbers are part of the file format.
enum class Encoding : std::uint8_t {
    kPacked = 0,
    kConstant = 1,
    kRuns = 2,
    kDictionary = 3,
    kDecimal = 4,
    kPlain = 5,
    kSymbols = 6,
};
/// A bit for each.
using Encodings = std::uint32_t;
constexpr Encodings bit_of(Encoding encoding) { return 1U << static_cast<unsigned>(encoding); }

/// The start of a value as an index would store it. It never contradicts the values' order.
using KeyPrefix = std::array<std::uint8_t, 24>;

struct ColumnSummary {
    /// Of the values that are not NULL.
    KeyPrefix least{};
    KeyPrefix greatest{};
    std::uint32_t nulls = 0;
    Encodings encodings = 0;
    /// Where the column lies in the group. Its symbols, if it uses any, come first.
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
};
static_assert(std::has_unique_object_representations_v<ColumnSummary> && sizeof(ColumnSummary) == 64);

/// Where the parts of a group's head lie.
struct GroupHead {
    std::size_t vectors;
    std::size_t columns;

    static std::size_t entry_offset(std::size_t vector) { return vector * sizeof(VectorEntry); }
    std::size_t summary_offset(std::size_t column) const {
        return entry_offset(vectors) + column * sizeof(ColumnSummary);
    }
    /// Of the four bytes that say where the piece starts.
    std::size_t link_offset(std::size_t column, std::size_t vector) const {
        return summary_offset(columns) + (column * vectors + vector) * sizeof(std::uint32_t);
    }
    std::size_t bytes() const { return link_offset(columns, 0); }
};

inline void require_sound_group(bool is_sound) {
    if (!is_sound) [[unlikely]]
        fail_damaged("a column group is malformed");
}

template <class T>
void append_plain(Array<std::byte>& out, const T& value) {
    out.append(std::as_bytes(std::span(&value, 1)));
}

}  // namespace sortie::engine
