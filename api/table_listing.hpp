#pragma once

#include "sortie/connection.hpp"
#include "storage/pager/snapshot.hpp"

namespace sortie::engine {

/// Tables and views in the order of their names, among those that are `listed` already.
std::vector<TableInfo> list_tables(const Snapshot& snapshot, std::vector<TableInfo> listed = {});

}  // namespace sortie::engine
