#pragma once

// The patterns of to_char, to_date and to_timestamp: codes for the fields of a time, among other text.

#include <optional>
#include <variant>
#include <vector>

#include "types/functions/overload.hpp"

namespace sortie::engine {

struct TimeField {
    Text code;
    std::variant<Int, Text> value;
    /// It is padded to this: a number with zeros before it, a word with spaces after.
    int width = 0;
};
using TimeFields = std::array<TimeField, 54>;

/// What each code stands for at a local time, but for those of the zone.
TimeFields fields_of(Int timestamp);

inline constexpr std::array<Text, 12> kRomanMonths{"I",   "II",   "III", "IV", "V",  "VI",
                                                   "VII", "VIII", "IX",  "X",  "XI", "XII"};

/// A piece of a pattern: text to copy, or the code of one of fields_of().
struct PatternPiece {
    Text written;
    std::optional<std::size_t> field;
    bool is_padded = true;
    /// TH, in the case in which it follows the code.
    Text ordinal;
};

void parse_time_pattern(Text pattern, std::pmr::vector<PatternPiece>& pieces);

/// "st", "nd", "rd" or "th".
Text ordinal_suffix(Int number);

}  // namespace sortie::engine
