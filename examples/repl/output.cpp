#include "examples/repl/output.hpp"

#include <fcntl.h>
#include <unistd.h>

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
    file_.write(pending_);
    pending_.clear();
}

}  // namespace repl
