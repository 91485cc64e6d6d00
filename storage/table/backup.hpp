#pragma once

#include "storage/pager/snapshot.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Writes a snapshot to `path` as a database file. The file appears only once it
/// is whole and synced.
void write_backup(const Snapshot& snapshot, FileSystem& files, const std::string& path, Budget& budget,
                  const Interrupt& interrupt);

}  // namespace sortie::engine
