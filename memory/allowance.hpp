#pragma once

#include "memory/budget.hpp"

namespace sortie::engine {

/// How much one spilling operator may hold. It starts at a minimum that Admission has promised,
/// and grows into the workspace up to `cap`. It permits; contexts do the charging.
class Allowance {
public:
    /// The least that any operator needs in order to make progress.
    static constexpr std::size_t kMinimum = 64 * kKiB;

    Allowance(Budget& budget, std::size_t cap) : budget_(budget), cap_(cap < kMinimum ? kMinimum : cap) {}
    Allowance(const Allowance&) = delete;
    ~Allowance() { shrink_to(kMinimum); }

    /// Whether the operator may hold `bytes`. If not, it should spill.
    bool covers(std::size_t bytes) { return bytes <= granted_ || grow_to(bytes) >= bytes; }
    /// Gets as near to `bytes` as the cap and the other operators allow, and returns the grant.
    std::size_t grow_to(std::size_t bytes);
    void shrink_to(std::size_t bytes) noexcept;

    std::size_t granted() const { return granted_; }
    std::size_t cap() const { return cap_; }

private:
    Budget& budget_;
    std::size_t cap_;
    std::size_t granted_ = kMinimum;
};

}  // namespace sortie::engine
