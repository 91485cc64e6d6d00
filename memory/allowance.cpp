#include "memory/allowance.hpp"

#include <algorithm>

namespace sortie::engine {

std::size_t Allowance::grow_to(std::size_t bytes) {
    // Asking for an eighth more keeps a steadily growing operator off the shared counter.
    const std::size_t wanted = std::min(std::max(bytes, granted_ + granted_ / 8), cap_);
    if (bytes <= granted_ || wanted <= granted_) return granted_;
    const std::size_t workspace = budget_.workspace();
    std::size_t taken = budget_.workspace_taken_.load(std::memory_order_relaxed);
    std::size_t extra = 0;
    do {
        extra = std::min(wanted - granted_, workspace - std::min(taken, workspace));
    } while (
        !budget_.workspace_taken_.compare_exchange_weak(taken, taken + extra, std::memory_order_relaxed));
    return granted_ += extra;
}

void Allowance::shrink_to(std::size_t bytes) noexcept {
    const std::size_t kept = std::clamp(bytes, kMinimum, granted_);
    if (kept != granted_) budget_.workspace_taken_.fetch_sub(granted_ - kept, std::memory_order_relaxed);
    granted_ = kept;
}

}  // namespace sortie::engine
