#include "examples/repl/output.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "examples/repl/display_text.hpp"

namespace repl {

Output::Output(std::function<void()> before_showing)
    : file_(STDOUT_FILENO), is_terminal_(file_.is_terminal()), before_showing_(std::move(before_showing)) {}

Output::Output(const std::string& path)
    : file_(path, O_WRONLY | O_CREAT | O_TRUNC), is_terminal_(file_.is_terminal()) {}

void Output::flush() {
    if (pending_.empty()) return;
    if (is_terminal_) pending_ = without_controls(pending_);
    if (is_terminal_ && before_showing_) before_showing_();
    if (std::exchange(may_page_, false) &&
        static_cast<std::size_t>(std::ranges::count(pending_, '\n')) >= screen().lines)
        pager_ = Pager::start();
    if (!pager_) file_.write(pending_);
    const bool has_left = pager_ && !pager_->show(pending_);
    pending_.clear();
    if (has_left) throw PagerLeft();
}

Output::Screen Output::screen() const {
    winsize size{};
    if (is_terminal_) ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return {size.ws_row, size.ws_col};
}

void Output::page(const std::function<void()>& print) {
    may_page_ = screen().lines > 0;
    try {
        print();
        flush();
    } catch (const PagerLeft&) {
        // The rest is not wanted.
    } catch (...) {
        may_page_ = false;
        pager_.reset();
        throw;
    }
    may_page_ = false;
    pager_.reset();
}

}  // namespace repl
