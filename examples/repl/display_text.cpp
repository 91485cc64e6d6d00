#include "examples/repl/display_text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

namespace repl {
namespace {

bool reverses_text(std::int32_t code) {
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/// Moves the first character of `text` to `out`, and returns its width.
std::size_t show_character(std::string_view& text, std::string& out) {
    std::int32_t code = 0;
    const auto decoded =
        utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
    const std::string_view bytes = text.substr(0, decoded > 0 ? static_cast<std::size_t>(decoded) : 1);
    text.remove_prefix(bytes.size());
    if (decoded > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC && !reverses_text(code)) {
        out += bytes;
        return static_cast<std::size_t>(utf8proc_charwidth(code));
    }
    const std::string spelled = bytes == "\r" ? "\\r"
                                : bytes.size() == 1
                                    ? fmt::format("\\x{:02X}", static_cast<std::uint8_t>(bytes[0]))
                                    : fmt::format("\\u{:04X}", code);
    out += spelled;
    return spelled.size();
}

}  // namespace

std::vector<DisplayLine> display_lines(std::string_view text) {
    constexpr std::size_t kTabStop = 8;
    std::vector<DisplayLine> lines(1);
    while (!text.empty()) {
        DisplayLine& line = lines.back();
        const char next = text.front();
        if (next == '\n') {
            lines.emplace_back();
        } else if (next == '\t' || (next >= ' ' && next <= '~')) {
            const std::size_t cells = next == '\t' ? kTabStop - line.width % kTabStop : 1;
            line.text.append(cells, next == '\t' ? ' ' : next);
            line.width += cells;
        } else {
            line.width += show_character(text, line.text);
            continue;
        }
        text.remove_prefix(1);
    }
    return lines;
}

std::string without_controls(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        if (text.front() == '\n' || text.front() == '\t') {
            shown += text.front();
            text.remove_prefix(1);
        } else {
            show_character(text, shown);
        }
    }
    return shown;
}

}  // namespace repl
