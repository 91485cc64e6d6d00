#include "session/plan_cache.hpp"

#include "session/compiled_statement.hpp"
#include "storage/catalog/description_cache.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostKeptPlanBytes = 64 * kMiB;  // well within what the budget keeps from operators

}  // namespace

void PlanCache::keep(Compilation& compilation) noexcept {
    remove(compilation);
    compilation.bytes = (compilation.parsed ? compilation.parsed->memory->bytes() : 0) +
                        (compilation.plan ? compilation.plan->memory.bytes() : 0);
    instance_.kept_plan_bytes += compilation.bytes;
    kept_.push_back(compilation);
}

void PlanCache::remove(Compilation& compilation) noexcept {
    if (!compilation.is_linked()) return;
    instance_.kept_plan_bytes -= compilation.bytes;
    kept_.erase(kept_.iterator_to(compilation));
}

void PlanCache::make_room(const Compilation& wanted) noexcept {
    const std::size_t share = std::min(instance_.budget.limit() / 16, kMostKeptPlanBytes);
    // Plans also hold the descriptions of their tables.
    while (!kept_.empty() && (instance_.kept_plan_bytes > share || instance_.descriptions.is_crowded())) {
        const auto oldest = std::next(kept_.begin(), &kept_.front() == &wanted ? 1 : 0);
        if (oldest == kept_.end()) return;
        remove(*oldest);
        oldest->parsed.reset();
        oldest->plan.reset();
    }
}

}  // namespace sortie::engine
