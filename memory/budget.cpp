#include "memory/budget.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "sortie/error.hpp"

namespace sortie::engine {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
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

void Budget::add_reclaimer(Reclaimer& reclaimer) {
    const std::lock_guard lock(reclaimers_mutex_);
    reclaimers_.push_back(&reclaimer);
}

void Budget::remove_reclaimer(Reclaimer& reclaimer) noexcept {
    const std::lock_guard lock(reclaimers_mutex_);
    std::erase(reclaimers_, &reclaimer);
}

bool Budget::reclaim(std::size_t bytes) noexcept {
    const std::lock_guard lock(reclaimers_mutex_);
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

}  // namespace sortie::engine
