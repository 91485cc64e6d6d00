#pragma once

#include <string>
#include <vector>

#include "storage/pager/free_space.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Verifies every page as it lies in the file, every row, and every index against its table. With
/// the writer's `free_space`, verifies that too. Returns the first fault of each table or index.
std::vector<std::string> check_integrity(const Snapshot& snapshot, const FreeSpace* free_space,
                                         Context& context, const Interrupt& interrupt);

}  // namespace sortie::engine
