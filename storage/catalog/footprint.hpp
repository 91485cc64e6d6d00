#pragma once

// How much memory a description takes, with what malloc adds.

#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// Without its statistics, which its versions may share.
std::size_t footprint(const Table& table);
std::size_t footprint(const View& view);
std::size_t footprint(const ColumnStatistics& column);

}  // namespace sortie::engine
