#include "executor/window/group_cursor.hpp"

namespace sortie::engine {

bool GroupCursor::read_on() {
    while (has_keys_ && starts_.empty() && cursor_.rows().end < store_.size()) {
        interrupt_.check();
        cursor_.seek(cursor_.rows().end);
        starts_ = boundaries_.starts(cursor_.page()).subspan(cursor_.rows().begin == 0 ? 1 : 0);
    }
    return !starts_.empty();
}

std::pair<Selection, Selection> GroupCursor::starts_around(std::size_t position) {
    const std::size_t own = cursor_.seek(position);
    boundaries_.restart();
    // Nothing is known of the row before the page.
    const Selection starts = boundaries_.starts(cursor_.page()).subspan(1);
    const auto later = std::ranges::upper_bound(starts, own);
    return {{starts.begin(), later}, {later, starts.end()}};
}

void GroupCursor::leap_towards(std::size_t position) {
    if (!has_keys_ || position <= std::max(rows_.end, cursor_.rows().end)) return;
    if (const Selection earlier = starts_around(position - 1).first; !earlier.empty())
        rows_.begin = rows_.end = cursor_.rows().begin + earlier.back();
    starts_ = starts_around(rows_.end).second;
}

void GroupCursor::restart() {
    cursor_.forget();
    boundaries_.restart();
    starts_ = {};
    rows_ = {};
    number_ = 0;
}

}  // namespace sortie::engine
