#include "examples/repl/error_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "examples/repl/display_text.hpp"

namespace repl {
namespace {

constexpr std::size_t kBytesBeforeCaret = 60;
constexpr std::size_t kBytesAfterCaret = 40;

std::size_t character_start(std::string_view text, std::size_t at) {
    while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
    return at;
}

std::string line_with_caret(std::string_view sql, std::size_t position) {
    sql = sql.substr(0, sql.find_last_not_of("\r\n") + 1);
    position = std::min(position, sql.size());
    const std::string_view before = sql.substr(0, position);
    const std::size_t line_start = before.rfind('\n') + 1;
    const std::size_t line_end = std::min(sql.find_first_of("\r\n", position), sql.size());
    const std::size_t start =
        character_start(sql, position - std::min(position - line_start, kBytesBeforeCaret));
    const std::size_t end = character_start(
        sql, std::min(line_end, std::max(position, start + kBytesBeforeCaret) + kBytesAfterCaret));

    const std::string prefix =
        fmt::format("LINE {}: {}", std::ranges::count(before, '\n') + 1, start > line_start ? "..." : "");
    const auto shown = [&](std::size_t until) {
        return display_lines(prefix + std::string(sql.substr(start, until - start))).front();
    };
    return fmt::format("{}{}\n{:{}}^\n", shown(end).text, end < line_end ? "..." : "", "",
                       shown(position).width);
}

}  // namespace

std::string describe_error(const sortie::Error& error, std::string_view sql, std::string_view verbosity,
                           std::string_view place_in_script) {
    if (verbosity == "sqlstate") return fmt::format("ERROR:  {}\n", error.sqlstate());
    std::string text = fmt::format("ERROR:  {}{}\n", verbosity == "verbose" ? error.sqlstate() + ": " : "",
                                   without_controls(error.what()));
    if (verbosity == "terse") return text;
    if (error.position() && !sql.empty()) text += line_with_caret(sql, *error.position());
    if (!error.hint().empty()) text += fmt::format("HINT:  {}\n", without_controls(error.hint()));
    if (!place_in_script.empty()) text += fmt::format("CONTEXT:  {}\n", without_controls(place_in_script));
    return text;
}

}  // namespace repl
