#pragma once

// What the tests of faults and of power cuts share.

#include <cstdlib>
#include <string>

#include "session/host/access.hpp"
#include "session/instance.hpp"

namespace sortie::testing {

/// Takes all but `spare` bytes of a database's memory, so that small tests overflow what is left.
inline engine::Reservation hog_memory(const Database& database, std::size_t spare) {
    engine::Budget& budget = detail::Access::instance(database).budget;
    engine::Reservation hog(budget);
    hog.grow(budget.limit() - std::max(spare, budget.used()));
    return hog;
}

/// 1 tries a fault at every point. Slow builds set SORTIE_FAULT_STEP to try fewer.
inline std::size_t step_between_faults() {
    const char* step = std::getenv("SORTIE_FAULT_STEP");
    return step == nullptr ? 1 : std::stoul(step);
}

}  // namespace sortie::testing
