#pragma once

#include "executor/join/candidates.hpp"
#include "executor/join/join_table.hpp"

namespace sortie::engine {

/// Those of a hash join, which follows the chains of its table.
std::unique_ptr<Candidates> make_chain_candidates(const JoinShape& join, const JoinTable& table,
                                                  Context& context);

}  // namespace sortie::engine
