#include "storage/pager/free_space.hpp"

#include "types/failure.hpp"

namespace sortie::engine {

PlaceSet reached_places(const Snapshot& snapshot, Place file_pages, Context& context) {
    PlaceSet reached(context);
    for (Place header = 0; header < kFirstPlace; ++header) reached.insert(header);
    snapshot.for_each_page([&](PageRef page) {
        if (page.place >= file_pages || page.epoch > snapshot.epoch || reached.contains(page.place)) {
            fail_damaged(fmt::format("page {} is used twice, or was never committed", page.place));
        }
        reached.insert(page.place);
    });
    return reached;
}

FreeSpace::FreeSpace(const std::shared_ptr<const Snapshot>& committed, Place file_pages, Context& context)
    : pool_(*committed->pool),
      context_(context),
      used_(reached_places(*committed, file_pages, context)),
      new_(context),
      allocated_(context) {
    for (Place place = kFirstPlace; place < file_pages; ++place) used_pages_ += used_.contains(place);
    hold_for(committed);
}

Place FreeSpace::allocate() {
    const Place place = used_.next_absent(lowest_free_);
    if (place >= kMaxPages)
        fail(sqlstate::kProgramLimitExceeded, "the database has reached its limit of 30 TB");
    if (!allocated_.empty()) {
        if (allocated_.back().first + allocated_.back().count != place) allocated_.push_back({place, 0, 0});
        ++allocated_.back().count;
    }
    new_.make_room_for(place);
    used_.insert(place);
    new_.insert(place);
    ++used_pages_;
    lowest_free_ = place + 1;
    new_begin_ = std::min(new_begin_, place);
    new_end_ = std::max(new_end_, place + 1);
    return place;
}

void FreeSpace::free(Place place) noexcept {
    pool_.discard(place);
    used_.erase(place);
    new_.erase(place);
    --used_pages_;
    lowest_free_ = std::min(lowest_free_, place);
}

void FreeSpace::retire(PageRef page) {
    if (is_private(page)) return free(page.place);
    Array<Extent>& retired = holders_.back().retired;
    if (!retired.empty() && retired.back().epoch == page.epoch &&
        retired.back().first + retired.back().count == page.place) {
        ++retired.back().count;
    } else {
        retired.push_back({page.place, 1, page.epoch});
    }
}

void FreeSpace::hold_for(const std::shared_ptr<const Snapshot>& snapshot) {
    holders_.push_back({snapshot, snapshot->epoch, Array<Extent>(context_)});
}

void FreeSpace::collect() {
    for (std::size_t i = holders_.size(); i-- > 0;) {
        if (!holders_[i].snapshot.expired()) continue;
        for (Array<Extent>& retired = holders_[i].retired; !retired.empty();
             retired.resize(retired.size() - 1)) {
            const Extent extent = retired.back();
            if (i > 0 && extent.epoch <= holders_[i - 1].epoch) {
                holders_[i - 1].retired.push_back(extent);
            } else {
                for (Place n = extent.count; n-- > 0;) free(extent.first + n);
            }
        }
        holders_.erase(holders_.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

void FreeSpace::for_each_new_run(const std::function<void(Place, Place)>& visit) const {
    constexpr Place kLongestRun = 8 * PageFile::kLongestRun;  // so that the visitor can be interrupted
    for (Place place = new_begin_; (place = new_.next_present(place, new_end_)) < new_end_;) {
        const Place first = place;
        while (place < first + kLongestRun && new_.contains(place)) ++place;
        visit(first, place - first);
    }
}

template <class Visit>
void FreeSpace::take_new_places(Visit visit) noexcept {
    for (Place place = new_begin_; (place = new_.next_present(place, new_end_)) < new_end_; ++place)
        visit(place);
    new_begin_ = kMaxPages;
    new_end_ = 0;
}

std::size_t FreeSpace::mark() {
    allocated_.push_back({});
    return allocated_.size() - 1;
}

void FreeSpace::forget_marks() noexcept { allocated_.release(); }

void FreeSpace::roll_back_to(std::size_t mark, Epoch epoch) noexcept {
    while (holders_.back().epoch > epoch) holders_.pop_back();
    holders_.back().retired.release();
    for (const Extent& run : allocated_.span().subspan(mark)) {
        for (Place place = run.first; place < run.first + run.count; ++place) {
            if (new_.contains(place)) free(place);
        }
    }
    allocated_.resize(mark + 1);
}

void FreeSpace::commit() noexcept {
    forget_marks();
    take_new_places([&](Place place) { new_.erase(place); });
}

void FreeSpace::roll_back(Epoch committed) noexcept {
    forget_marks();
    while (holders_.back().epoch > committed) holders_.pop_back();
    holders_.back().retired.release();
    take_new_places([&](Place place) { free(place); });
}

bool FreeSpace::agrees_with(PlaceSet& reached) const {
    for (const Holder& holder : holders_) {
        for (const Extent& extent : holder.retired) {
            for (Place place = extent.first; place < extent.first + extent.count; ++place) {
                if (reached.contains(place)) return false;
                reached.insert(place);
            }
        }
    }
    const Place stop = std::max(end(), reached.end());
    for (Place place = 0; place < stop; ++place) {
        if (used_.contains(place) != reached.contains(place)) return false;
    }
    return true;
}

}  // namespace sortie::engine
