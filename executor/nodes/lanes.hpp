#pragma once

// A node runs on several threads as copies of its operator, called lanes, each with rows of its own.
// The copies need no locks, as long as no group is divided between two of them. Two kinds of input
// can promise that: a partitioned sort, and an index scan cut where its leading key changes.

#include "executor/runtime/runtime.hpp"

namespace sortie::engine {

/// Less makes runs too short to merge in one pass.
inline constexpr std::size_t kMemoryPerLane = 4 * kMiB;

/// How many threads run this node as a partitioned sort; 0 if it is not one.
std::size_t partitioned_lanes(const Plan& plan, const Runtime& runtime);

struct Lanes {
    /// The Sort or Scan that divides the rows; null if the node is not run in lanes.
    const Plan* source = nullptr;
    std::size_t count = 1;
};

/// How this node, and with it all the nodes down to the source, can be run.
Lanes lanes_of(const Plan& plan, const Runtime& runtime);

/// The memory that each copy of the node's operator may hold.
inline std::size_t share_of_each_lane(const Plan& plan, const Runtime& runtime) {
    return runtime.node_share / lanes_of(plan, runtime).count;
}

}  // namespace sortie::engine
