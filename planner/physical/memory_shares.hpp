// Divides the workspace among the nodes that hold rows.
//
// Only nodes that are alive together need divide it. A sort is alive while its input's pipeline fills it and
// while its own empties it, so of five sorts in a row each may take half. A join's table lives until all of
// its left input is done. Shares are equal: were they to follow estimates, a wrong one could cause a spill.
#pragma once

#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// Sets each node's crowd and share, and the query's crowd.
void assign_shares(PhysicalQuery& query, const QuerySettings& settings);

/// What one of a crowd of nodes may hold.
std::size_t share_of(std::size_t workspace, std::size_t crowd, const QuerySettings& settings);

}  // namespace sortie::engine
