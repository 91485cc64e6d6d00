// Adds, replaces and removes the rows of a table, in whichever form each is, and decides when to seal.
//
// New rows always go to the heap. Once that has a group's worth they are sealed, so a load seals as it goes,
// and its heap pages are mostly gone before they would be written to the file. A table that grows by small
// commits pays for one group now and then.
#pragma once

#include <set>

#include "storage/table/group_editor.hpp"
#include "storage/table/sealing.hpp"

namespace sortie::engine {

class TableRowWriter {
public:
    /// `wanted` is for read(). The first sealing saves the table anew, so `table` may be stale afterwards.
    TableRowWriter(WriteTransaction& transaction, const Table& table, const WantedFields& wanted,
                   SealingMeans means);

    RowId insert(RowPointer row);
    /// Inserts the rows that the table has in a snapshot, without holding a long one in memory.
    void insert_all(const Snapshot& from);
    /// It differs only in the `assigned` columns. It may get another id.
    RowId replace(RowId id, RowPointer row, std::span<const std::size_t> assigned);
    void erase(RowId id);
    /// A row that is about to be replaced or erased. Valid until the next call of any kind.
    RowPointer read(RowId id);

    /// After the last change. A large load, which may count `earlier_rows` from other writers, is sealed to
    /// its end.
    void finish(std::uint64_t earlier_rows = 0);

private:
    /// Null if the row is in the heap.
    GroupEditor* editor_of(RowId id);
    void leave_group(RowId next);
    bool is_due_for_rewriting(const GroupRecord& group) const;
    RowId count_inserted(RowId id);
    void seal(bool takes_the_rest);

    WriteTransaction& transaction_;
    const Table* table_;
    std::shared_ptr<const Table> saved_anew_;
    WantedFields wanted_;
    SealingMeans means_;
    HeapWriter heap_;
    std::optional<GroupEditor> editor_;
    RowAssembler assembler_;

    std::uint64_t inserted_ = 0;
    std::uint64_t sealed_ = 0;
    /// Of rows in groups, and the first id of each group that is to be rewritten at the end.
    std::uint64_t edits_ = 0;
    std::set<RowId> due_;
    bool edits_in_order_ = true;
};

}  // namespace sortie::engine
