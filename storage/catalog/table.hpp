#pragma once

// What the planner knows about a table. A change makes a new Table, so a plan's never moves.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/buffer/page.hpp"
#include "types/collation.hpp"
#include "types/ordering.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {

inline constexpr std::size_t kMaxIndexKeys = 32;
inline constexpr std::size_t kMostDeterminants = 64;  // the bits of ColumnStatistics::determinants

/// The numbers of these three are part of the file format.
enum class ColumnRole : std::uint8_t {
    kVisible = 0,
    /// It keeps its place, so that no row need change. New rows have NULL there.
    kDropped = 1,
    /// An index's expression or condition, stored with each row. So an entry never depends on evaluating it
    /// again.
    kComputed = 2,
};
enum class Identity : std::uint8_t { kNone = 0, kByDefault = 1, kAlways = 2 };
enum class OnCommit : std::uint8_t { kPreserveRows = 0, kDeleteRows = 1, kDrop = 2 };

struct TableColumn {
    std::string name;
    Type type;
    bool not_null = false;
    /// The DEFAULT expression as SQL, or what a computed column holds; empty if there is none.
    std::string default_sql;
    /// Null for the order of the bytes.
    std::shared_ptr<const Collation> collation = nullptr;
    ColumnRole role = ColumnRole::kVisible;
    Identity identity = Identity::kNone;
    /// The one that is dropped with it; empty if none.
    std::string sequence = {};
    std::string comment = {};
    /// What it holds in the rows that were written before it was added.
    Value earlier_value = {};

    bool is_visible() const { return role == ColumnRole::kVisible; }
};

struct IndexKey {
    /// A position in the table.
    std::size_t column = 0;
    Direction direction;
};

/// The numbers are part of the file format.
enum class IndexOrigin : std::uint8_t { kCreateIndex = 0, kUniqueConstraint = 1, kPrimaryKey = 2 };

/// Entries that agree on every key lie in row id order.
struct Index {
    std::string name;
    std::vector<IndexKey> keys;
    bool unique = false;
    IndexOrigin origin = IndexOrigin::kCreateIndex;
    SegmentId segment = 0;
    /// For a partial index: the computed column that is true in the rows that it has.
    std::optional<std::size_t> condition = {};
    /// NULLS NOT DISTINCT.
    bool nulls_are_equal = false;

    bool is_unique_for_all_rows() const { return unique && !condition; }
};

struct Check {
    std::string name;
    std::string sql;
    /// If not, it is NOT VALID: older rows may fail it.
    bool is_validated = true;
};

/// Shares are of all the table's rows. Long Bytes values are cut short in `histogram`.
struct ColumnStatistics {
    struct CommonValue {
        Value value;
        double share = 0;
    };

    /// Of a Bytes value, counting a NULL as empty.
    double average_length = 0;
    double null_share = 0;
    /// How many different values there were among TableStatistics::rows, NULL aside.
    double distinct = 0;
    /// Most common first.
    std::vector<CommonValue> common;
    /// Ascending bounds that cut the other values into equal parts. May be empty.
    std::vector<Value> histogram;
    /// Between the order of the values and that of the rows in the table, from -1 to 1.
    double correlation = 0;
    /// A bit for each column, among the table's first, whose value tells this one's.
    std::uint64_t determinants = 0;
};

struct TableStatistics {
    /// How many rows the table had when it was sampled.
    std::uint64_t rows = 0;
    std::vector<ColumnStatistics> columns;
};

/// What a table gets when it is first sealed.
struct SealedSegments {
    /// The list of its column groups, and their pages.
    SegmentId groups = 0;
    SegmentId columns = 0;
    /// A heap of the sealed rows that have been updated, and a B-tree from their ids to their places in it.
    SegmentId revisions = 0;
    SegmentId forwardings = 0;
};

struct Table {
    std::string name;
    std::vector<TableColumn> columns;
    RowLayout layout;
    std::vector<Index> indexes;
    /// Null until the table is analyzed, which happens by itself once it has a few rows.
    std::shared_ptr<const TableStatistics> statistics;
    /// Kept within a twentieth of the truth, so that not every write makes plans stale.
    std::uint64_t rows = 0;
    std::uint64_t sealed_rows = 0;
    /// What all the rows would take in a heap.
    std::uint64_t pages = 0;
    SegmentId heap = 0;
    /// Holds the rows that are too long for a page.
    SegmentId overflow = 0;
    std::optional<SealedSegments> sealed;
    /// Holds what this struct says.
    SegmentId description = 0;

    /// In the order of their names, in which they are tested.
    std::vector<Check> checks = {};
    /// How many of the last columns were added since the rows were last all written. That is the number of
    /// its layout. Each page and group has the number that it was written under.
    std::uint16_t added_columns = 0;
    /// Of ICU and tzdata, if its computed columns depend on them.
    std::string library_versions = {};
    std::string comment = {};
    bool is_temporary = false;
    OnCommit on_commit = OnCommit::kPreserveRows;

    std::vector<Type> types() const;
    /// Throws XX001 for a layout that it never had.
    std::size_t columns_under(std::size_t layout_number) const;
    /// Among those that are visible.
    std::optional<std::size_t> find_column(std::string_view column) const;
    std::vector<std::size_t> visible_columns() const;
};

struct View {
    std::string name;
    /// The query.
    std::string sql;
    /// The names replace the query's own. The types are those it had when it was created.
    std::vector<TableColumn> columns;
    /// The tables, views, sequences and collations that the query names.
    std::vector<std::string> dependencies;
    /// Its text has an ASOF JOIN right after a table's name. In a view without this flag, that word is an
    /// alias.
    bool has_bare_asof_join = false;
    SegmentId description = 0;
    std::string comment = {};
    bool is_temporary = false;
};

/// Its position is in its segment's record, which a commit's header has room for: see SequencePosition.
struct Sequence {
    std::string name;
    Type type = TypeId::kBigint;
    std::int64_t start = 1;
    std::int64_t increment = 1;
    std::int64_t least = 1;
    std::int64_t greatest = INT64_MAX;
    bool cycles = false;
    SegmentId description = 0;
};

struct SequencePosition {
    std::int64_t value = 0;
    /// If not, it is the next to be given.
    bool is_used = false;
};

struct StoredCollation : Collation {
    SegmentId description = 0;
};

}  // namespace sortie::engine
