#pragma once

// The little that the shell knows of how SQL is spelled.

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace repl {

inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline bool is_name_letter(char c) { return c == '_' || (c & 0x80) != 0 || std::isalnum(c) != 0; }

/// Of the name that `text` starts with.
inline std::size_t name_length(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_letter) - text.begin());
}

/// Between two `quote`s, with those inside doubled.
inline std::string in_quotes(std::string_view text, char quote) {
    std::string result(1, quote);
    for (const char letter : text) result.append(letter == quote ? 2 : 1, letter);
    return result + quote;
}

}  // namespace repl
