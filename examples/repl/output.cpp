#include "examples/repl/output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <sortie/error.hpp>

#include "examples/repl/display_text.hpp"

namespace repl {

Output::Output(std::function<void()> before_showing)
    : file_(borrow_file(stdout)),
      is_terminal_(isatty(STDOUT_FILENO) != 0),
      before_showing_(std::move(before_showing)) {}

Output::Output(const std::string& path)
    : file_(open_file(path, "w")), is_terminal_(isatty(fileno(file_.get())) != 0) {}

void Output::flush() {
    if (pending_.empty()) return;
    if (is_terminal_) pending_ = without_controls(pending_);
    if (is_terminal_ && before_showing_) before_showing_();
    for (std::string_view rest = pending_; !rest.empty();) {
        const ssize_t written = write(fileno(file_.get()), rest.data(), rest.size());
        if (written < 0 && errno == EINTR) continue;
        if (written < 0)
            throw sortie::Error("58030", fmt::format("could not write the output: {}", std::strerror(errno)));
        rest.remove_prefix(static_cast<std::size_t>(written));
    }
    pending_.clear();
}

}  // namespace repl
