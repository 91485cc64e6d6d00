#pragma once

#include "storage/columns/group_list.hpp"
#include "storage/columns/group_reader.hpp"
#include "storage/table/revisions.hpp"
#include "storage/table/row_assembler.hpp"

namespace sortie::engine {

/// Deletes and updates rows of one group: it marks them there, and keeps an updated one among the revisions.
class GroupEditor {
public:
    /// For the group that has this row.
    GroupEditor(WriteTransaction& transaction, const Table& table, RowId id, Context& context);

    bool covers(RowId id) const { return group_.covers(id); }

    void erase(RowId id);
    /// The row is no longer than RevisionWriter::kLongestRow, and differs only in the `assigned` columns.
    void replace(RowId id, RowPointer row, std::span<const std::size_t> assigned);
    /// A row that is about to be replaced or erased. Valid until the next call of any kind. While this is in
    /// use, nothing else may use the assembler.
    RowPointer read(RowId id, RowAssembler& assembler);

    /// After the last change. Returns the group's record as it now is.
    GroupRecord finish();

private:
    /// The byte that has the row's mark, and its bit.
    std::pair<std::byte&, std::byte> mark_of(RowId id);
    /// Returns whether it was marked already.
    bool mark(RowId id);

    GroupListWriter list_;
    std::size_t position_;
    GroupRecord group_;
    SegmentWriter pages_;
    Pin marks_;
    GroupReader reader_;
    RevisionWriter revisions_;

    /// How many rows in turn were read from one vector, and once that is many, all of its rows.
    std::size_t read_vector_ = 0;
    std::size_t reads_in_turn_ = 0;
    std::span<const RowPointer> vector_rows_;
};

}  // namespace sortie::engine
