#pragma once

// A batch is sized by what the batch before it cost, which says little about a value that is suddenly
// large. So a kernel that meets one reports here, and may be stopped. Small values never come here.

#include "memory/context.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Asks whoever called bound() to try again with fewer rows. It never reaches a user.
struct BatchTooWide {};

class CallLimits {
public:
    /// A batch of values that are all smaller than this is small enough, and quick enough.
    static constexpr std::size_t kLargeValue = 512;

    explicit CallLimits(const Interrupt& interrupt) : interrupt_(interrupt) {}

    /// Counts work, in steps of a few nanoseconds, and now and then checks the interrupt.
    void spend(std::size_t steps) {
        constexpr std::size_t kStepsPerCheck = 1 << 18;  // makes reading the clock free
        if ((steps_ += steps) < kStepsPerCheck) return;
        steps_ = 0;
        interrupt_.check();
    }

    /// Call before making a value of this size.
    void make_room(std::size_t bytes) {
        spend(bytes);
        if (bounded_ != nullptr && bounded_->bytes() > most_bytes_) throw BatchTooWide();
    }
    /// From now on, make_room() throws once `memory` holds more than this.
    void bound(const Context& memory, std::size_t most_bytes) {
        bounded_ = &memory;
        most_bytes_ = most_bytes;
    }
    void lift_bound() { bounded_ = nullptr; }

private:
    const Interrupt& interrupt_;
    std::size_t steps_ = 0;
    const Context* bounded_ = nullptr;
    std::size_t most_bytes_ = 0;
};

}  // namespace sortie::engine
