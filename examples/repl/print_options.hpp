#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace repl {

/// What \pset changes.
struct PrintOptions {
    enum class Format : std::uint8_t { kAligned, kUnaligned, kCsv, kJson, kMarkdown };

    Format format = Format::kAligned;
    bool expanded = false;
    /// Expanded only where a table is wider than the terminal.
    bool expands_if_wide = false;
    bool pager = true;
    bool tuples_only = false;
    bool footer = true;
    std::string null;
    std::string field_separator = "|";
    char csv_separator = ',';

    /// Returns a sentence that says what is now set. A switch without a value is flipped.
    std::string set(std::string_view name, const std::string* value);
};

/// Throws sortie::Error for anything but on, off and their synonyms.
bool parse_switch(std::string_view name, std::string_view value);

}  // namespace repl
