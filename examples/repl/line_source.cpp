#include "examples/repl/line_source.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

namespace repl {
namespace {

constexpr const char* kCopyPrompt = ">> ";

bool ends_copy_data(std::optional<std::string_view> line) {
    return !line || line == "\\.\n" || line == "\\.\r\n" || line == "\\.";
}

}  // namespace

std::optional<std::string_view> LineSource::next_line(const std::string& prompt) {
    while (data_to_skip_ > 0) {
        const std::optional<std::string_view> line = read_line(kCopyPrompt);
        if (ends_copy_data(line)) --data_to_skip_;
        if (!line && is_interactive()) return "\n";  // Ctrl-D ends the data, and not the session
    }
    return read_line(prompt);
}

std::optional<std::string_view> LineSource::next_copy_line() {
    const std::optional<std::string_view> line = next_line(kCopyPrompt);
    return ends_copy_data(line) ? std::nullopt : line;
}

FileLines::FileLines() : file_(STDIN_FILENO) {}
FileLines::FileLines(const std::string& path) : file_(path, O_RDONLY) {}

bool FileLines::read_more() {
    std::array<char, 1 << 16> piece;  // what a pipe holds
    const std::size_t count = file_.read(piece);
    buffer_.erase(0, std::exchange(start_, 0));
    buffer_.append(piece.data(), count);
    return count > 0;
}

std::optional<std::string_view> FileLines::read_line(const std::string&) {
    std::size_t end = buffer_.find('\n', start_);
    while (end == std::string::npos) {
        const std::size_t searched = buffer_.size() - start_;
        if (!read_more()) break;
        end = buffer_.find('\n', searched);
    }
    std::string_view line =
        std::string_view(buffer_).substr(start_, std::min(end, buffer_.size()) + 1 - start_);
    if (line.empty()) return {};
    start_ += line.size();
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (++line_number_ == 1 && line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    return line;
}

std::optional<std::string_view> TextLines::read_line(const std::string&) {
    if (rest_.empty()) return {};
    const std::string_view line = rest_.substr(0, std::min(rest_.find('\n'), rest_.size()) + 1);
    rest_.remove_prefix(line.size());
    return line;
}

}  // namespace repl
