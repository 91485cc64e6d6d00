#include "storage/catalog/description_cache.hpp"

#include <algorithm>

#include "storage/catalog/footprint.hpp"

namespace sortie::engine {
namespace {

// malloc keeps what the cache gives up, outside the limit. So the cache stays small even where there is room.
constexpr std::size_t kMostKeptBytes = 8 * kMiB;
constexpr std::size_t kDescriptionsPartOfLimit = 16;  // for those that are kept, and again for those in plans
constexpr std::size_t kBookkeepingBytes = 192;        // a node in each of two containers, and a shared count

/// Those are charged already, but count towards the cache's size.
std::size_t statistics_bytes(const View&) { return 0; }

std::size_t statistics_bytes(const Table& table) {
    if (!table.statistics) return 0;
    std::size_t bytes = 0;
    for (const ColumnStatistics& column : table.statistics->columns) bytes += footprint(column);
    return bytes;
}

}  // namespace

template <class Described>
struct DescriptionCache::Charged {
    Charged(DescriptionCache& owner, Described content)
        : cache(owner), memory(owner.budget_), described(std::move(content)) {
        memory.grow(footprint(described) + kBookkeepingBytes);
        bytes = memory.bytes() + statistics_bytes(described);
        cache.live_bytes_ += bytes;
    }
    ~Charged() { cache.live_bytes_ -= bytes; }

    DescriptionCache& cache;
    Reservation memory;
    Described described;
    std::size_t bytes = 0;
};

template <class Described>
std::shared_ptr<const Described> DescriptionCache::add(Described described, std::uint64_t version) {
    const bool came_in_crowd = is_crowded();
    const auto charged = std::make_shared<const Charged<Described>>(*this, std::move(described));
    std::shared_ptr<const Described> shared(charged, &charged->described);
    keep({shared->description, version, charged->bytes, came_in_crowd, shared});
    return shared;
}
template std::shared_ptr<const Table> DescriptionCache::add(Table, std::uint64_t);
template std::shared_ptr<const View> DescriptionCache::add(View, std::uint64_t);

bool DescriptionCache::is_crowded() const {
    return live_bytes_ > kept_bytes_ + budget_.limit() / kDescriptionsPartOfLimit;
}

std::shared_ptr<const void> DescriptionCache::find_any(SegmentId description, std::uint64_t version) {
    const std::lock_guard lock(mutex_);
    const auto found = by_description_.find(description);
    if (found == by_description_.end() || found->second->version != version) return nullptr;
    if (found->second->came_in_crowd && !is_crowded()) return nullptr;
    kept_.splice(kept_.end(), kept_, found->second);
    return found->second->described;
}

void DescriptionCache::keep(Kept kept) {
    std::list<Kept> added{std::move(kept)};
    const std::lock_guard lock(mutex_);
    if (const auto old = by_description_.find(added.front().description); old != by_description_.end())
        drop(old->second);
    by_description_.emplace(added.front().description, added.begin());
    kept_bytes_ += added.front().bytes;
    kept_.splice(kept_.end(), added);
    while (kept_.size() > 1 &&
           kept_bytes_ > std::min(budget_.limit() / kDescriptionsPartOfLimit, kMostKeptBytes))
        drop(kept_.begin());
}

void DescriptionCache::drop(std::list<Kept>::iterator kept) noexcept {
    kept_bytes_ -= kept->bytes;
    by_description_.erase(kept->description);
    kept_.erase(kept);
}

void DescriptionCache::forget(SegmentId description) noexcept {
    const std::lock_guard lock(mutex_);
    if (const auto found = by_description_.find(description); found != by_description_.end())
        drop(found->second);
}

std::size_t DescriptionCache::reclaim(std::size_t bytes) noexcept {
    const std::lock_guard lock(mutex_);
    std::size_t released = 0;
    for (auto next = kept_.begin(); next != kept_.end() && released < bytes;) {
        const auto kept = next++;
        if (kept->described.use_count() > 1) continue;  // a plan holds it
        released += kept->bytes;
        drop(kept);
    }
    return released;
}

}  // namespace sortie::engine
