#pragma once

#include "storage/catalog/table.hpp"
#include "storage/columns/piece.hpp"
#include "storage/heap/wanted_fields.hpp"
#include "storage/pager/snapshot.hpp"
#include "types/column_source.hpp"

namespace sortie::engine {

/// Reads a table's groups, one vector at a time.
class GroupReader final : public ColumnSource {
public:
    GroupReader(const Snapshot& snapshot, const Table& table, Context& context);

    void open(const GroupRecord& group);
    const GroupRecord& group() const { return group_; }
    /// False for a column that was added since. It has no pieces, but can be read.
    bool has_column(std::size_t column) const { return column < head_.columns; }
    ColumnSummary summary(std::size_t column);

    /// Tells the loader of the pages of a column's pieces in these vectors. False if it has no room for them
    /// all.
    bool want(std::size_t column, std::size_t first_vector, std::size_t end_vector, PageLoader& loader);
    /// The columns whose pieces were opened since the last call.
    WantedFields take_opened() { return std::exchange(opened_, WantedFields()); }

    void turn_to(std::size_t vector);
    /// Turns to the vector that has the id, and returns its row. Throws XX001 if there is none.
    RowIndex locate(RowId id);

    // Of the vector that it was turned to.

    std::size_t vector() const { return vector_; }
    const VectorEntry& entry() const { return entry_; }
    std::optional<RowIndex> find_in_vector(RowId id);
    /// Returns how many of the first ids it has.
    std::size_t find_in_vector(std::span<const RowId> ids, RowIndex* rows);
    bool may_have_marks() const { return group_.marks_page != kNoPage; }
    bool is_marked(RowIndex row);
    /// They may be written to `out`.
    Selection unmarked_rows(RowIndex* out);
    /// The rows ascend.
    void read_ids(Selection rows, RowId* out);
    Piece piece(std::size_t column);
    /// Texts live until free_texts().
    void read(std::size_t column, Selection rows, Vector& out) override;

    /// These append what is stored, for a copy of the group. The summary is as append_piece()'s, but looser.
    ColumnSummary copy_piece(std::size_t column, Array<std::byte>& out);
    void copy_id_runs(Array<std::uint64_t>& out);
    const SymbolTable* symbols_of(std::size_t column);

    void free_texts() { texts_.reset(); }

private:
    /// Consecutive ids.
    struct IdRun {
        RowId first_id = 0;
        std::size_t first_row = 0;
        std::size_t end_row = 0;

        bool has(RowId id) const { return static_cast<std::size_t>(id - first_id) < end_row - first_row; }
        RowIndex row_of(RowId id) const {
            return static_cast<RowIndex>(first_row + static_cast<std::size_t>(id - first_id));
        }
    };

    const std::byte* view_id_runs() {
        return bytes_.view(entry_.ids_offset, entry_.id_runs * sizeof(std::uint64_t));
    }
    IdRun id_run(const std::byte* runs, std::size_t position) const;
    const std::byte* marks();
    /// `vector` may be one past the last.
    std::size_t start_of_piece(std::size_t column, std::size_t vector);

    const Table& table_;
    GroupBytes bytes_;
    GroupRecord group_;
    GroupHead head_{};
    Pin marks_;
    std::size_t vector_ = SIZE_MAX;
    VectorEntry entry_;
    /// The run in which an id was last sought.
    IdRun located_;
    WantedFields opened_;
    GenerationContext texts_;
    /// The last table that was read, and where in the group it lies.
    Array<SymbolTable> symbols_;
    std::size_t symbols_offset_ = 0;
};

}  // namespace sortie::engine
