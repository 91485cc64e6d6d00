#include "examples/repl/line_source.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sortie/error.hpp>

namespace repl {

FileLines::~FileLines() { std::free(line_); }

std::optional<std::string_view> FileLines::next_line(const std::string&) {
    const ssize_t length = getline(&line_, &capacity_, file_.get());
    if (std::ferror(file_.get()) != 0) {
        std::clearerr(file_.get());
        throw sortie::Error("58030", fmt::format("could not read {}: {}", path_.empty() ? "the input" : path_,
                                                 std::strerror(errno)));
    }
    if (length < 0) return {};
    std::string_view line(line_, static_cast<std::size_t>(length));
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (++line_number_ == 1 && line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    return line;
}

std::optional<std::string_view> TextLines::next_line(const std::string&) {
    if (rest_.empty()) return {};
    const std::string_view line = rest_.substr(0, std::min(rest_.find('\n'), rest_.size()) + 1);
    rest_.remove_prefix(line.size());
    return line;
}

}  // namespace repl
