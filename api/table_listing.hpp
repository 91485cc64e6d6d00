#pragma once

#include "sortie/connection.hpp"
#include "storage/pager/snapshot.hpp"

namespace sortie::engine {

/// Tables and views, by name.
std::vector<TableInfo> list_tables(const Snapshot& snapshot);

}  // namespace sortie::engine
