// Reads a table in the order of its row ids: heap pages and column groups as they follow each other, and
// after each group the rows of it that have been updated.
#pragma once

#include "storage/columns/group_list.hpp"
#include "storage/columns/sieve.hpp"
#include "storage/table/revisions.hpp"

namespace sortie::engine {

/// A stretch of a table that is all in one form.
struct TableMorsel {
    enum class Kind : std::uint8_t { kHeap, kVectors, kRevisions };

    Kind kind = Kind::kHeap;
    /// Heap pages, or vectors of the group.
    std::size_t first = 0;
    std::size_t end = 0;
    GroupRecord group = {};
};

class TableMorsels {
public:
    /// A morsel has at most so many pages or vectors.
    TableMorsels(const Snapshot& snapshot, const Table& table, std::size_t pages, std::size_t vectors);

    /// Before the first take(): the groups will come last first, each after the heap pages before it.
    void go_backwards();

    std::optional<TableMorsel> take();
    /// About how many rows those so far have had.
    double rows_taken() const { return rows_taken_; }

private:
    TableMorsel take_of_group();
    /// A *leg* is the heap pages before a group, and that group. The last has no group.
    void begin_leg(std::size_t leg);
    void end_leg();

    SegmentReader heap_;
    std::optional<GroupList> groups_;
    std::size_t most_pages_;
    std::size_t most_vectors_;

    bool goes_backwards_ = false;
    /// Nothing at the end.
    std::optional<std::size_t> leg_;
    PageNumber next_page_ = 0;
    std::optional<GroupRecord> group_;
    std::size_t next_vector_ = 0;
    double rows_taken_ = 0;
};

/// Whether the table's last group lies wholly before its first in this order of a column's values.
bool runs_against(const Snapshot& snapshot, const Table& table, std::size_t column, Direction order,
                  Context& context);

/// One worker's. With a loader it reads ahead, in those columns that were read of the last vectors.
class TableScan {
public:
    TableScan(const Snapshot& snapshot, const Table& table, Context& context, bool with_ids,
              const WantedFields& wanted = WantedFields::all(), PageLoader* loader = nullptr);

    /// At the start, or once next() has yielded nothing.
    void seek(const TableMorsel& morsel);
    ScannedRows next();
    /// May be changed between calls. It applies only to sealed rows.
    Sieve& sieve() { return sieve_; }

private:
    ScannedRows next_vector();
    void load_ahead();

    const Snapshot& snapshot_;
    const Table& table_;
    Context& context_;
    bool with_ids_;
    WantedFields wanted_;
    PageLoader* loader_;
    /// In the group of the last morsel.
    std::size_t loaded_vectors_ = 0;
    TableMorsel morsel_;
    Sieve sieve_;

    // Each is made when it is first needed.
    std::optional<HeapScan> heap_;
    std::unique_ptr<GroupReader> groups_;
    std::unique_ptr<RevisionReader> revisions_;
    Array<RowIndex> positions_;
    Array<RowId> ids_;
};

}  // namespace sortie::engine
