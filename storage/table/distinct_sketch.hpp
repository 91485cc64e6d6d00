// Counts a column's different values in one pass and 4 kB, to within about 2%. A sample cannot: it sees most
// values of a large skewed column once or never. After Flajolet and others, "HyperLogLog" (2007).
#pragma once

#include "storage/catalog/table.hpp"
#include "storage/pager/snapshot.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// For a column of integers or bytes. NULL does not count.
double count_distinct(const Snapshot& snapshot, const Table& table, const Field& field, Context& context,
                      const Interrupt& interrupt);

}  // namespace sortie::engine
