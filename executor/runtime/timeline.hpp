#pragma once

#include <array>
#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace sortie::engine {

struct PhysicalPlan;

/// Which node each thread worked for, and when. Time is kept in a fixed number of slots, which widen as it
/// passes.
class Timeline {
    struct Track;

public:
    using Clock = std::chrono::steady_clock;

    /// What a thread is doing. No node means waiting, and no timeline that nobody is watching.
    struct Place {
        Timeline* timeline = nullptr;
        const PhysicalPlan* node = nullptr;
    };

    /// While it lives, the thread's time goes to the place, except for that of activities inside it.
    class Activity {
    public:
        explicit Activity(Place place) {
            if (place.timeline != nullptr) begin(place);
        }
        Activity(const Activity&) = delete;
        ~Activity() {
            if (track_ != nullptr) end();
        }

    private:
        void begin(Place place);
        void end() noexcept;

        Track* track_ = nullptr;
        Track* outer_track_ = nullptr;
        const PhysicalPlan* outer_node_ = nullptr;
    };

    /// The calling thread's, for handing to the workers that help it.
    static Place here();

    /// Ends the record. No activity may be left.
    void finish();
    /// Afterwards: for each thread, the part of each slot that it gave to these nodes.
    std::vector<std::vector<double>> shares_of(const std::vector<const PhysicalPlan*>& nodes) const;
    std::chrono::nanoseconds slot_length() const { return slot_; }

private:
    static constexpr std::size_t kSlots = 128;
    using Slots = std::array<std::chrono::nanoseconds, kSlots>;

    struct Track {
        /// Gives the time since the last call to the current node.
        void catch_up() noexcept;
        void widen_slots() noexcept;

        Timeline& owner;
        std::thread::id thread = std::this_thread::get_id();
        const PhysicalPlan* node = nullptr;
        std::chrono::nanoseconds since{};
        std::chrono::nanoseconds slot = kFirstSlot;
        std::map<const PhysicalPlan*, Slots> busy = {};
    };

    static constexpr std::chrono::nanoseconds kFirstSlot{100};

    Track& own_track();

    static thread_local Track* current_;

    Clock::time_point start_ = Clock::now();
    std::mutex mutex_;
    std::list<Track> tracks_;
    std::chrono::nanoseconds slot_ = kFirstSlot;
    std::size_t slots_used_ = 0;
};

}  // namespace sortie::engine
