#pragma once

#include "storage/columns/group_builder.hpp"

namespace sortie::engine {

/// Writes a copy of a group that has its revisions in it, and returns its record. Only the columns that were
/// assigned are encoded again, and deleted rows stay. The copy takes over the old group's marks.
/// Nothing, and no change, if the group would not fit in memory or a vector would grow too large.
std::optional<GroupRecord> patch_group(WriteTransaction& transaction, const Table& table,
                                       const GroupRecord& old, const SealingMeans& means);

}  // namespace sortie::engine
