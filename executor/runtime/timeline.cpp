#include "executor/runtime/timeline.hpp"

#include <algorithm>
#include <utility>

namespace sortie::engine {

thread_local Timeline::Track* Timeline::current_ = nullptr;

void Timeline::Activity::begin(Place place) {
    const bool is_nested = current_ != nullptr && &current_->owner == place.timeline;
    Track& track = is_nested ? *current_ : place.timeline->own_track();
    if (place.node != nullptr) track.busy.try_emplace(place.node);
    track.catch_up();
    track_ = &track;
    outer_track_ = std::exchange(current_, track_);
    outer_node_ = std::exchange(track.node, place.node);
}

void Timeline::Activity::end() noexcept {
    track_->catch_up();
    track_->node = outer_node_;
    current_ = outer_track_;
}

void Timeline::Track::catch_up() noexcept {
    const std::chrono::nanoseconds now = Clock::now() - owner.start_;
    while (now >= slot * kSlots) widen_slots();
    for (const auto slots = busy.find(node); slots != busy.end() && since < now;) {
        const std::chrono::nanoseconds end = std::min(now, slot * (since / slot + 1));
        slots->second[static_cast<std::size_t>(since / slot)] += end - since;
        since = end;
    }
    since = now;
}

void Timeline::Track::widen_slots() noexcept {
    slot *= 2;
    for (auto& entry : busy) {
        Slots& slots = entry.second;
        for (std::size_t i = 0; i < kSlots; ++i)
            slots[i] = i < kSlots / 2 ? slots[2 * i] + slots[2 * i + 1] : std::chrono::nanoseconds();
    }
}

Timeline::Track& Timeline::own_track() {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(tracks_, std::this_thread::get_id(), &Track::thread);
    return found != tracks_.end() ? *found : tracks_.emplace_back(Track{*this});
}

Timeline::Place Timeline::here() {
    return current_ != nullptr ? Place{&current_->owner, current_->node} : Place();
}

void Timeline::finish() {
    for (const Track& track : tracks_) slot_ = std::max(slot_, track.slot);
    for (Track& track : tracks_) {
        while (track.slot < slot_) track.widen_slots();
        slots_used_ = std::max(slots_used_, static_cast<std::size_t>(track.since / slot_) + 1);
    }
}

std::vector<std::vector<double>> Timeline::shares_of(const std::vector<const PhysicalPlan*>& nodes) const {
    std::vector<std::vector<double>> threads;
    for (const Track& track : tracks_) {
        std::vector<double>& shares = threads.emplace_back(slots_used_);
        for (const PhysicalPlan* node : nodes) {
            const auto slots = track.busy.find(node);
            for (std::size_t i = 0; slots != track.busy.end() && i < slots_used_; ++i)
                shares[i] += std::chrono::duration<double>(slots->second[i]) / slot_;
        }
    }
    return threads;
}

}  // namespace sortie::engine
