#pragma once

#include "storage/catalog/table.hpp"
#include "storage/pager/snapshot.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Throws XX001 unless every piece of a table's groups decodes, and all that is said of them is true: their
/// ids, their bounds, and their counts of rows, marks and pages.
void check_groups(const Snapshot& snapshot, const Table& table, Context& context, const Interrupt& interrupt);

}  // namespace sortie::engine
