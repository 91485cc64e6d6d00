#include "memory/budget.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <chrono>

#include "sortie/error.hpp"

namespace sortie::engine {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
// Often enough that a cancelled query stops waiting at once, as a person sees it.
constexpr std::chrono::milliseconds kAdmissionPoll{10};
// The memory may be held by results that the waiting thread itself left open.
constexpr std::chrono::seconds kLongestAdmissionWait{60};
// More than this is never needed for what cannot spill, short of huge single values.
constexpr std::size_t kLargestHeadroom = 512 * kMiB;

Error out_of_memory(const std::string& cause) {
    return {"53200", "out of memory: " + cause, {}, "Raise memory_limit."};
}

}  // namespace

bool Budget::charge_if_free(std::size_t bytes) noexcept {
    std::size_t before = used();
    do {
        if (bytes > limit() || before > limit() - bytes) return false;
    } while (!used_.compare_exchange_weak(before, before + bytes, kRelaxed));
    std::size_t highest = peak();
    while (highest < before + bytes && !peak_.compare_exchange_weak(highest, before + bytes, kRelaxed)) {
    }
    return true;
}

void Budget::charge(std::size_t bytes) {
    while (!charge_if_free(bytes)) {
        const std::size_t wanted = used() + bytes;
        if (bytes <= limit() && (wanted <= limit() || reclaim(wanted - limit()))) continue;
        throw out_of_memory(
            fmt::format("{} more bytes are needed, with {} kB of the {} kB memory_limit in use", bytes,
                        used() / kKiB, limit() / kKiB));
    }
}

bool Budget::reclaim(std::size_t bytes) noexcept {
    std::size_t released = 0;
    for (Reclaimer* reclaimer : reclaimers_) {
        if (released < bytes) released += reclaimer->reclaim(bytes - released);
    }
    return released > 0;
}

void Budget::set_limit(std::size_t limit) {
    const std::size_t previous = limit_.exchange(limit);
    for (std::size_t now = used(); now > limit; now = used()) {
        if (reclaim(now - limit)) continue;
        limit_ = previous;
        throw out_of_memory(fmt::format("{} kB is in use, more than the new memory_limit", now / kKiB));
    }
}

std::size_t Budget::workspace() const {
    // A small limit needs a larger part of itself kept free: batches and pages do not shrink with it.
    const std::size_t headroom = std::min(3 * kMiB + limit() / 4, kLargestHeadroom);
    return limit() - std::min(headroom, limit());
}

std::size_t Budget::fair_workspace() const {
    return workspace() / std::max<std::size_t>(running_.load(kRelaxed), 1);
}

Admission::Admission(Budget& budget, std::size_t minimum, const std::function<void()>& check_interrupt)
    : budget_(budget), minimum_(minimum) {
    std::unique_lock lock(budget.admission_mutex_);
    const auto has_room = [&] {
        return budget.running_ == 0 ||
               budget.promised_ + minimum <= (budget.limit() - budget.workspace()) * 3 / 4;
    };
    for (auto waited = kAdmissionPoll * 0; !has_room(); waited += kAdmissionPoll) {
        if (waited >= kLongestAdmissionWait)
            throw out_of_memory("too many queries and unread results are open");
        budget.query_left_.wait_for(lock, kAdmissionPoll, has_room);
        check_interrupt();
    }
    budget.promised_ += minimum;
    ++budget.running_;
}

Admission::~Admission() {
    const std::lock_guard lock(budget_.admission_mutex_);
    budget_.promised_ -= minimum_;
    --budget_.running_;
    budget_.query_left_.notify_all();
}

std::size_t Allowance::grow_to(std::size_t bytes) {
    // Asking for an eighth more keeps a steadily growing operator off the shared counter.
    const std::size_t wanted = std::min(std::max(bytes, granted_ + granted_ / 8), cap_);
    if (bytes <= granted_ || wanted <= granted_) return granted_;
    const std::size_t workspace = budget_.workspace();
    std::size_t taken = budget_.workspace_taken_.load(kRelaxed);
    std::size_t extra = 0;
    do {
        extra = std::min(wanted - granted_, workspace - std::min(taken, workspace));
    } while (!budget_.workspace_taken_.compare_exchange_weak(taken, taken + extra, kRelaxed));
    return granted_ += extra;
}

void Allowance::shrink_to(std::size_t bytes) noexcept {
    const std::size_t kept = std::clamp(bytes, kMinimum, granted_);
    if (kept != granted_) budget_.workspace_taken_.fetch_sub(granted_ - kept, kRelaxed);
    granted_ = kept;
}

}  // namespace sortie::engine
