// Turns heap pages into column groups, and groups that have changed much into fresh ones.
//
// A row keeps its id through both. So neither touches an index, and either may happen in the middle of a
// statement that holds ids. No page of the table's may be pinned meanwhile, except through a snapshot.
#pragma once

#include "storage/columns/group_builder.hpp"

namespace sortie::engine {

/// Whether the heap has about a group's worth of rows that sealing has not yet passed. It is quick to ask.
bool has_group_to_seal(const Snapshot& snapshot, const Table& table);

/// Seals the oldest such rows, at most about a group's worth, and returns how many. Nothing if it could not
/// go on: unless it `takes_the_rest`, it leaves the last page, and too few rows for a good group.
std::optional<std::size_t> seal_heap(WriteTransaction& transaction, const Table& table,
                                     const SealingMeans& means, bool takes_the_rest);

inline bool is_mostly_deleted(const GroupRecord& group) { return group.deleted > group.rows / 2; }
/// Replaces a group that has marks by one that has no revisions, or by as many as its current rows need.
void rewrite_group(WriteTransaction& transaction, const Table& table, RowId first_id,
                   const SealingMeans& means);

}  // namespace sortie::engine
