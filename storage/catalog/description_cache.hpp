#pragma once

// The tables and views that were last used, decoded.
//
// Each is charged to the budget for as long as the cache or a plan holds it. Most of a table's size is
// the values in its statistics. Those only sharpen estimates, so where memory is short a table is decoded
// with fewer of them, or none, and no query fails for their sake.

#include <list>
#include <map>
#include <mutex>

#include "memory/budget.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// Thread-safe. Outlives what it gives.
class DescriptionCache final : public Reclaimer {
public:
    explicit DescriptionCache(Budget& budget) : budget_(budget) { budget_.add_reclaimer(*this); }
    ~DescriptionCache() override { budget_.remove_reclaimer(*this); }

    std::uint64_t new_version() { return ++last_version_; }

    /// Null unless it has this version. `Described` is Table or View.
    template <class Described>
    std::shared_ptr<const Described> find(SegmentId description, std::uint64_t version) {
        return std::static_pointer_cast<const Described>(find_any(description, version));
    }
    /// Charges for it, and keeps it in place of any other version.
    template <class Described>
    std::shared_ptr<const Described> add(Described described, std::uint64_t version);
    void forget(SegmentId description) noexcept;

    /// Whether plans hold so much that the next table should come without the values of its statistics.
    bool is_crowded() const;

    std::size_t reclaim(std::size_t bytes) noexcept override;
    /// Of those that it keeps.
    std::size_t bytes() const { return kept_bytes_; }

private:
    struct Kept {
        SegmentId description;
        std::uint64_t version;
        std::size_t bytes;
        /// If so, it may lack values, and serves only while the crowd lasts.
        bool came_in_crowd;
        std::shared_ptr<const void> described;
    };
    template <class Described>
    struct Charged;

    std::shared_ptr<const void> find_any(SegmentId description, std::uint64_t version);
    void keep(Kept kept);
    void drop(std::list<Kept>::iterator kept) noexcept;

    Budget& budget_;
    std::atomic<std::uint64_t> last_version_ = 0;
    std::atomic<std::size_t> live_bytes_ = 0;
    std::atomic<std::size_t> kept_bytes_ = 0;

    std::mutex mutex_;
    std::list<Kept> kept_;  // least recently used first
    std::map<SegmentId, std::list<Kept>::iterator> by_description_;
};

}  // namespace sortie::engine
