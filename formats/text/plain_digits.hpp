#pragma once

// The numbers that make up most of a large file: digits, perhaps with one decimal mark. Eight digits
// are read at once, with no branch on each, which a column of varied lengths would keep mispredicting.
// The text must be followed by 8 readable bytes, as any part of a Chunk is.

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "types/calendar.hpp"
#include "types/numeric.hpp"

namespace sortie::engine {

/// Appends 1 to 8 digits to `value`. False if any is not a digit.
[[gnu::always_inline]] inline bool append_digits(const char* text, std::size_t count, std::uint64_t& value) {
    static_assert(std::endian::native == std::endian::little);
    static constexpr std::uint32_t kPowers[] = {1,       10,        100,        1000,       10'000,
                                                100'000, 1'000'000, 10'000'000, 100'000'000};
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    word = (word ^ '0' * kEachByte) << 8 * (8 - count);
    const bool are_digits = ((word | (word + (0x80 - 10) * kEachByte)) & 0x80 * kEachByte) == 0;
    // Neighbours join into pairs, fours and then all eight.
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    value = value * kPowers[count] + static_cast<std::uint32_t>(word * 10'000 + (word >> 32));
    return are_digits;
}

/// False for anything else, and for leading zeros. The general readers then decide.
inline bool read_plain_integer(std::string_view text, std::int64_t& out) {
    constexpr std::size_t kMostDigits = 19;
    if (text.empty() || text.size() > kMostDigits || (text.size() > 1 && text[0] == '0')) return false;
    std::uint64_t value = 0;
    bool are_digits = true;
    for (; text.size() > 8; text.remove_prefix(8)) are_digits &= append_digits(text.data(), 8, value);
    are_digits &= append_digits(text.data(), text.size(), value);
    out = static_cast<std::int64_t>(value);
    return are_digits && out >= 0;
}

inline bool read_plain_decimal(std::string_view text, char mark, Numeric& out) {
    std::size_t point = text.size();
    while (point > 0 && text[--point] != mark) continue;
    const std::size_t scale = text.size() - point - 1;
    std::int64_t whole = 0;
    if (point > 10 || scale - 1 >= 8 || !read_plain_integer(text.substr(0, point), whole)) return false;
    auto value = static_cast<std::uint64_t>(whole);
    const bool are_digits = append_digits(&text[point + 1], scale, value);
    out = {value, static_cast<std::uint8_t>(scale)};
    return are_digits;
}

/// 2024-03-14, in days.
inline bool read_plain_date(std::string_view text, std::int64_t& out) {
    std::uint64_t year = 0;
    std::uint64_t month = 0;
    std::uint64_t day = 0;
    if (text.size() != 10 || text[4] != '-' || text[7] != '-' || !append_digits(&text[0], 4, year) ||
        !append_digits(&text[5], 2, month) || !append_digits(&text[8], 2, day))
        return false;
    const CivilDate date{static_cast<std::int64_t>(year), static_cast<std::int64_t>(month),
                         static_cast<std::int64_t>(day)};
    if (year == 0 || !is_valid(date)) return false;
    out = to_days(date);
    return true;
}

/// 2024-03-14 10:30:00, or with a T.
inline bool read_plain_timestamp(std::string_view text, std::int64_t& out) {
    std::uint64_t hour = 0;
    std::uint64_t minute = 0;
    std::uint64_t second = 0;
    if (text.size() != 19 || (text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':' ||
        !append_digits(&text[11], 2, hour) || !append_digits(&text[14], 2, minute) ||
        !append_digits(&text[17], 2, second) || hour >= 24 || minute >= 60 || second >= 60 ||
        !read_plain_date(text.substr(0, 10), out))
        return false;
    out = out * kMicrosPerDay +
          static_cast<std::int64_t>((hour * 60 + minute) * 60 + second) * kMicrosPerSecond;
    return true;
}

}  // namespace sortie::engine
