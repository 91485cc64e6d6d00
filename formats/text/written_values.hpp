// Numbers and dates as people and spreadsheets write them. These readers choose a column's type from a sample
// and then read all its values, so a late value is never taken in a way that the sample's were not.
//
// They give nothing for text that the type would change: 007 and +4930123456 are not numbers.
#pragma once

#include <limits>
#include <optional>
#include <string_view>

#include "types/datetime_text.hpp"
#include "types/numeric.hpp"

namespace sortie::engine {

/// A double holds every whole number of so many digits.
inline constexpr std::size_t kExactDoubleDigits = std::numeric_limits<double>::digits10;

/// NA, NULL and their kin, which stand for NULL in any column but one of text.
bool is_missing_marker(std::string_view text);

std::optional<bool> read_written_boolean(std::string_view text);
std::optional<std::int64_t> read_written_integer(std::string_view text);
/// With `mark` before the fraction. Thousands may be grouped by the other mark, a space or an apostrophe.
std::optional<Numeric> read_written_decimal(std::string_view text, char mark);
/// Also with an exponent, and NaN and the infinities.
std::optional<double> read_written_float(std::string_view text, char mark);
/// Whether it starts with the dashes of 2024-03-14.
inline bool has_iso_date(std::string_view text) {
    return text.size() >= 10 && text[4] == '-' && text[7] == '-';
}
std::optional<WrittenTime> read_written_time(std::string_view text, DateOrder order);
/// 24-03-14, in this century.
std::optional<WrittenTime> read_year_first(std::string_view text);

/// Whether it is a number, a code of digits, a date or a truth value, and so not a word.
bool looks_like_data(std::string_view text);

}  // namespace sortie::engine
