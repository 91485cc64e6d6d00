#pragma once

#include "storage/catalog/table.hpp"
#include "storage/pager/snapshot.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Statistics from a sample of a few megabytes at most. The same table gives the same sample.
/// Null for an empty table.
std::shared_ptr<const TableStatistics> analyze(const Snapshot& snapshot, const Table& table, Context& context,
                                               const Interrupt& interrupt);

/// Whether enough rows have changed for the statistics to mislead.
bool needs_analyzing(const Snapshot& snapshot, const Table& table);

}  // namespace sortie::engine
