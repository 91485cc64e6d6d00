#pragma once

// Syntax trees and plans are plain structs on the global heap, which keeps the planner easy to read. What
// keeps them inside the memory limit is that each pass tells this meter what it is about to make. A pass
// that makes much also takes long, so the meter is where planning notices a cancel.

#include "memory/budget.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

class PlanningMeter {
public:
    PlanningMeter(Budget& budget, const Interrupt& interrupt)
        : budget_(budget), memory_(budget), interrupt_(interrupt) {}

    /// For one allocation. Throws 53200 or 57014.
    void charge(std::size_t bytes) {
        constexpr std::size_t kAllocatorOverhead = 16;
        constexpr std::size_t kBytesPerCheck = 16 * kKiB;  // so a short ROLLBACK is never cancelled
        used_ += bytes + kAllocatorOverhead;
        if (used_ > memory_.bytes()) memory_.grow(used_ - memory_.bytes() + kKiB);
        if ((unchecked_ += bytes) < kBytesPerCheck) return;
        unchecked_ = 0;
        interrupt_.check();
    }
    /// For memory that is needed only for a moment, or will be charged piece by piece.
    void expect(std::size_t bytes) {
        if (used_ + bytes > memory_.bytes()) memory_.grow(used_ + bytes - memory_.bytes());
    }
    std::size_t used() const { return used_; }
    /// Says that all that was charged since used() gave `mark` has been freed.
    void rewind(std::size_t mark) { used_ = mark; }

    const Interrupt& interrupt() const { return interrupt_; }
    /// For whoever keeps what was made.
    Reservation take_memory() {
        memory_ = Reservation(budget_);
        memory_.grow(used_);
        return std::move(memory_);
    }

private:
    Budget& budget_;
    Reservation memory_;
    Interrupt interrupt_;
    std::size_t used_ = 0;
    std::size_t unchecked_ = 0;
};

}  // namespace sortie::engine
