#pragma once

#include "storage/columns/group_list.hpp"
#include "storage/columns/group_reader.hpp"
#include "storage/table/revisions.hpp"

namespace sortie::engine {

/// Finds a table's rows by their ids, in whichever form each is. Of a sealed row it decodes only the values
/// that are then read.
class RowFetcher final : private ColumnSource {
public:
    /// With a loader, it asks for the pages of many rows at once.
    RowFetcher(const Snapshot& snapshot, const Table& table, const WantedFields& wanted, Context& context,
               PageLoader* loader = nullptr);

    /// The rows of the first ids, as many as it can hold; at least one. Valid until the next call. No id
    /// comes twice. Throws XX001 for one that has no row.
    ScannedRows fetch(std::span<const RowId> ids);
    /// Lets go of the last rows.
    void clear();

private:
    /// A vector that has some of the rows.
    struct Place {
        GroupRecord group;
        std::size_t vector;
    };
    struct SealedSide {
        SealedSide(const Snapshot& snapshot, const Table& table, Context& context);

        GroupList groups;
        GroupReader reader;
        std::unique_ptr<RevisionReader> revisions;
        Array<Place> places;
        /// For each row that is not packed: which of `places`, and which of its rows.
        Array<RowIndex> place_numbers;
        Array<RowIndex> positions;
    };

    std::optional<PageNumber> load_run(std::span<const RowId> ids);
    /// These go on from rows_.size(), and return false if there is no room for another row.
    bool add_heap_rows(std::span<const RowId> ids, std::optional<PageNumber> run);
    bool add_sealed_rows(std::span<const RowId> ids);
    bool is_in_heap(RowId id) { return !has_groups_ || window_.has(page_of(id)); }
    void load_heap_pages(std::span<const RowId> ids);
    std::size_t load_pieces(std::size_t column, Selection rows);
    void read(std::size_t column, Selection rows, Vector& out) override;

    const Snapshot& snapshot_;
    const Table& table_;
    PageLoader* loader_;
    bool has_groups_;
    HeapWindow window_;
    /// Null for a row that is not packed.
    Array<RowPointer> rows_;
    bool has_packed_rows_ = false;
    std::optional<SealedSide> sealed_;
    /// At most what reading the sealed rows takes.
    std::size_t sealed_bytes_ = 0;
};

}  // namespace sortie::engine
