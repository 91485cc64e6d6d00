#pragma once

#include <string>
#include <vector>

#include "storage/pager/write_transaction.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Verifies every page as it lies in the file, every row, and every index against its table.
/// Returns the first fault of each table or index.
std::vector<std::string> check_integrity(const Snapshot& snapshot, Context& context,
                                         const Interrupt& interrupt);

/// Whether the pages that the writer takes for free are exactly those that nothing reaches.
bool is_free_space_sound(const WriteTransaction& transaction, Context& context);

}  // namespace sortie::engine
