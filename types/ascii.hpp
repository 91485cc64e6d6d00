#pragma once

// Character classes that, unlike <cctype>'s, do not depend on the host's locale.

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace sortie::engine {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }
constexpr bool is_letter(char c) { return to_lower(c) != to_upper(c); }

inline constexpr std::string_view kHexDigits = "0123456789abcdef";

/// -1 if `c` is not a hexadecimal digit.
constexpr int hex_value(char c) { return static_cast<int>(kHexDigits.find(to_lower(c))); }

inline std::string to_lower(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = to_lower(c);
    return lower;
}

inline std::string to_upper(std::string_view text) {
    std::string upper(text);
    for (char& c : upper) c = to_upper(c);
    return upper;
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, [](char x, char y) { return to_lower(x) == to_lower(y); });
}

constexpr std::string_view trim_spaces(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

/// Whether `word` is one of the words in `list`, which has single spaces between them.
constexpr bool is_among(std::string_view word, std::string_view list) {
    for (std::size_t at = 0; !word.empty() && (at = list.find(word, at)) != std::string_view::npos; ++at) {
        const std::size_t end = at + word.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' '))
            return word.find(' ') == std::string_view::npos;
    }
    return false;
}

/// Removes `prefix` from the text, if it starts so.
constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// Removes a sign, and says whether it was a minus.
constexpr bool take_sign(std::string_view& text) { return !take_prefix(text, "+") && take_prefix(text, "-"); }

/// Nothing unless all of the text is one number that fits.
template <class T>
std::optional<T> parse_whole(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// The letters that stand for control characters after a backslash, and those characters.
inline constexpr std::string_view kEscapeLetters = "bfnrtv";
inline constexpr std::string_view kEscapedControls = "\b\f\n\r\t\v";

/// What a backslash and this letter stand for.
constexpr char unescaped(char letter) {
    const std::size_t known = kEscapeLetters.find(letter);
    return known == std::string_view::npos ? letter : kEscapedControls[known];
}

/// Between two `quote`s, any of which inside are doubled.
inline std::string in_quotes(std::string_view text, char quote) {
    std::string quoted(1, quote);
    for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
    return quoted + quote;
}

}  // namespace sortie::engine
