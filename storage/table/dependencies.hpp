// Finds, in a sample, which columns' values follow from another's, as a country does from its city. The
// planner would otherwise take conditions on both, or groups by both, to be independent.
#pragma once

#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// For each of the layout's columns, ColumnStatistics::determinants.
std::vector<std::uint64_t> find_determinants(const RowLayout& layout, std::span<const RowPointer> sample,
                                             Context& context);

}  // namespace sortie::engine
