#pragma once

#include <functional>
#include "memory/budget.hpp"

namespace sortie::engine {

/// A running query's claim on its minimum. Taken before the query holds any memory, so waiting
/// here cannot deadlock with another query that also waits.
class Admission {
public:
    /// Waits for room, calling `check_interrupt` now and then; that may throw to give up. Throws 53200
    /// at once if only the caller's `own` admissions are in the way, since they cannot end meanwhile.
    Admission(Budget& budget, std::size_t minimum, std::size_t own,
              const std::function<void()>& check_interrupt);
    Admission(const Admission&) = delete;
    ~Admission();

private:
    Budget& budget_;
    std::size_t minimum_;
};

}  // namespace sortie::engine
