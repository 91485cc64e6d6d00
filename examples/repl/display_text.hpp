#pragma once

// Text as a terminal will show it. Nothing that a value holds may move the cursor or change colours.

#include <string>
#include <string_view>
#include <vector>

namespace repl {

struct DisplayLine {
    std::string text;
    /// In terminal cells.
    std::size_t width = 0;
};

/// At least one line. Tabs become spaces, and other control characters are spelled out as psql does.
std::vector<DisplayLine> display_lines(std::string_view text);

/// Spells out control characters, except tabs and line feeds.
std::string without_controls(std::string_view text);

}  // namespace repl
