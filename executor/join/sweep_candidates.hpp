#pragma once

#include "executor/join/candidates.hpp"
#include "executor/join/join_shape.hpp"
#include "executor/join/reach_tree.hpp"

// The right rows are sorted by the keys, and then by the *swept* column. So the candidates of a left row lie
// together, and each end of them is found by a search that starts where the last one ended:
//
//   right    tea 10 | tea 20 | tea 40 | tea 50 | toy 15
//   left     tea, from 15 to 45        ^-----------^
//
// Left rows that come in the same order move those ends a little at a time, and read each page once. Any
// other order gives the same pairs, only more slowly, so morsels may be cut anywhere.

namespace sortie::engine {

/// `reach` is null unless the join has one. It may keep `cache_bytes` of a spilled store.
std::unique_ptr<Candidates> make_sweep_candidates(const JoinShape& join, const RowStore& right,
                                                  const ReachTree* reach, std::size_t cache_bytes,
                                                  Context& context);

}  // namespace sortie::engine
