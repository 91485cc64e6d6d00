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

void GroupCursor::restart() {
    cursor_.forget();
    boundaries_.restart();
    starts_ = {};
    rows_ = {};
    number_ = 0;
}

}  // namespace sortie::engine
