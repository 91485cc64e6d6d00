#pragma once

// Which parts of a plan several threads may run at once, each on some of the rows.

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// 2 MB: less is read before a thread wakes.
inline constexpr std::size_t kPagesPerLane = 256;

/// Whether the node's own expressions share no state between rows, and call no code of the host's.
bool runs_on_any_thread(const Plan& node);

/// How many pages the plan reads, if it scans a heap or a file under such filters and projections; else 0.
std::size_t divisible_pages(const Plan& plan);

}  // namespace sortie::engine
